// The page's running Strudel: finds its scheduler, and reports what that does.

import { gearboxOf } from './schedulers.js';
import { strudel } from './strudel.js';
import { Timeline } from './timeline.js';

const NEEDED = ['registerSamplesPrefix', 'registerSound', 'registerControl', 'webaudioOutput'];

/**
 * @typedef {import('./strudel.js').Hap} Hap
 * @typedef {object} Listener
 * @property {(haps: Hap[]) => Hap[]} onEvents chooses which of a tick's events Strudel plays
 * @property {(timeline: Timeline, horizon: number) => void} onTick all from `timeline.cycle` to `horizon` was scheduled
 * @property {() => void} onPattern
 * @property {(cps: number) => void} onSetCps the code asked for a tempo, new or not
 * @property {() => void} onStop
 */

function findScheduler() {
  const editors = /** @type {any[]} */ ([...document.querySelectorAll('strudel-editor')]);
  const repls = [
    strudel.strudelMirror?.repl, // strudel.cc
    strudel.strudel?._repl, // Flok's iframe
    ...editors.map((element) => element.editor?.repl),
  ].filter((repl) => repl?.scheduler);
  return (repls.find((repl) => repl.state.pending) ?? repls[0])?.scheduler;
}

export class Host {
  /** What the code evaluated to. @type {import('./strudel.js').Pattern} */
  pattern;
  /** @type {Listener | undefined} */
  listener;
  /** The span of the ticks that have run since the listener last heard. @type {number[] | undefined} */
  #span;
  #scheduler = findScheduler();

  constructor() {
    const scheduler = this.#scheduler;
    const gearbox = scheduler && NEEDED.every((name) => strudel[name]) && gearboxOf(scheduler);
    if (!gearbox) {
      throw new Error(
        'Samuel Looper cannot find a Strudel that it knows on this page. It works on strudel.cc, ' +
          "in Flok, in a <strudel-editor> element and in the room's studio.",
      );
    }
    /** @type {import('./schedulers.js').Gearbox} */
    this.gearbox = gearbox;
    /** Change the tempo, without telling the listener. @type {(cps: number) => void} */
    this.setCps = scheduler.setCps.bind(scheduler);
    this.#after('setCps', (cps) => this.listener?.onSetCps(cps));
    this.#after('setStarted', (started) => started || this.listener?.onStop());
    this.#watchPattern();
  }

  /** @returns {number} */
  get cps() {
    return this.#scheduler.cps;
  }

  /** @returns {boolean} */
  get started() {
    return this.#scheduler.started;
  }

  /** Whether the pattern has an event within a cycle of now. */
  get audible() {
    const now = this.#scheduler.now();
    return this.started && this.pattern.queryArc(now - 1, now + 1).length > 0;
  }

  /**
   * @param {string} method
   * @param {(argument: any) => void} then
   */
  #after(method, then) {
    const stock = this.#scheduler[method].bind(this.#scheduler);
    this.#scheduler[method] = (/** @type {unknown} */ argument) => {
      stock(argument);
      then(argument);
    };
  }

  #watchPattern() {
    this.pattern = this.#scheduler.pattern;
    const watched = new strudel.Pattern((/** @type {any} */ state) => {
      const haps = this.pattern.query(state);
      // Highlighting and drawing query the pattern too, but only the scheduler gives a tempo.
      if (!this.listener || !('_cps' in state.controls)) return haps;
      if (!this.#span) queueMicrotask(() => this.#ticked());
      this.#span = [this.#span?.[0] ?? Number(state.span.begin), Number(state.span.end)];
      return this.listener.onEvents(haps);
    });
    Object.defineProperty(this.#scheduler, 'pattern', {
      get: () => this.pattern && watched,
      set: (pattern) => {
        this.pattern = pattern;
        this.listener?.onPattern();
      },
    });
  }

  #ticked() {
    const [begin, end] = /** @type {number[]} */ (this.#span);
    this.#span = undefined;
    const time = this.gearbox.timeAt(begin);
    if (time !== undefined) this.listener?.onTick(new Timeline(this.cps, begin, time), end);
  }
}
