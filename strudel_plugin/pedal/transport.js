import { Timeline } from '../plugin/timeline.js';

/** @import { Session } from '../plugin/session.js' */

// Asking Firefox 153 can deadlock the tab with its audio thread, so it gets a typical value.
const FIREFOX_OUTPUT_LATENCY_S = 0.04;
const isFirefox = navigator.userAgent.includes('Firefox/');

/** @param {AudioContext} context */
export const outputLatency = (context) =>
  isFirefox ? FIREFOX_OUTPUT_LATENCY_S : (context.outputLatency ?? 0);

/** The time that the pedal keeps: the pattern's while one plays, and otherwise its own. */
export class Transport {
  /** @type {Timeline | null} */
  #own = null;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** The audio time that is coming out of the speakers now. */
  get time() {
    const { context } = this.#session;
    return context.currentTime - outputLatency(context);
  }

  /** Null when nothing is keeping time. */
  get timeline() {
    const shared = this.#session.timeline();
    if (shared) this.stop();
    return shared ?? this.#own;
  }

  get startedAt() {
    return this.#own?.time ?? 0;
  }

  /**
   * Starts the pedal's own time.
   * @param {number} cycle
   * @param {number} time
   */
  start(cycle, time) {
    return (this.#own = new Timeline(this.#session.cps, cycle, time));
  }

  stop() {
    this.#own = null;
  }
}
