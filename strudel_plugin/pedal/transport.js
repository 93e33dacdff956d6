import { outputLatency, Timeline } from '../plugin/timeline.js';

/** @import { Session } from '../plugin/session.js' */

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
