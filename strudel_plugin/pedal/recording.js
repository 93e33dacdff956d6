// When a take starts and ends. No I/O: the caller brings the time and cuts the tape.

/** @import { Timeline } from '../plugin/timeline.js' */

/**
 * A stretch of tape that is to become a loop. Past `until` it is silent.
 * @typedef {object} Cut
 * @property {number} from
 * @property {number} to
 * @property {number} until
 * @property {number} startCycle
 * @property {number} cycles
 */

// Time for the server to analyse and render the start of a take before its next pass.
const DRAFT_LEAD_S = 0.7;
// Two timelines that are further apart are different performances, not a change of tempo.
const JUMP_CYCLES = 0.25;

export class Recording {
  #until = Infinity;
  #drafted = false;

  /**
   * @param {Timeline} timeline
   * @param {number} startCycle
   * @param {number | null} cycles null to go on until stopped
   */
  constructor(timeline, startCycle, cycles) {
    this.timeline = timeline;
    this.startCycle = startCycle;
    this.cycles = cycles;
    this.from = timeline.timeAt(startCycle);
    this.to = cycles === null ? Infinity : timeline.timeAt(startCycle + cycles);
  }

  /**
   * Follows changes of tempo, and keeps its own time if the transport stops or starts over.
   * @param {Timeline | null} timeline
   * @param {number} time
   */
  follow(timeline, time) {
    if (!timeline || Math.abs(timeline.cycleAt(time) - this.timeline.cycleAt(time)) > JUMP_CYCLES)
      return;
    this.timeline = timeline;
    if (time < this.from) this.from = timeline.timeAt(this.startCycle);
    if (time < this.to && this.cycles) this.to = timeline.timeAt(this.startCycle + this.cycles);
  }

  /**
   * Ends at the nearest whole number of cycles, which may lie just ahead or just behind.
   * @param {number} time
   */
  round(time) {
    const nearest = Math.max(1, Math.round(this.timeline.cycleAt(time) - this.startCycle));
    this.cycles = Math.min(nearest, this.cycles ?? Infinity);
    this.to = this.timeline.timeAt(this.startCycle + this.cycles);
  }

  /**
   * Ends here and keeps every word, to be stretched to the nearest whole number of cycles.
   * For singing with nothing to keep time to.
   * @param {number} time
   */
  stretch(time) {
    this.round(time);
    this.to = time;
  }

  /**
   * Ends here. The rest of the loop is silence, so what was sung stays in time.
   * @param {number} time
   */
  punchOut(time) {
    this.#until = Math.min(time, this.#until);
    this.cycles ??= Math.max(1, Math.ceil(this.timeline.cycleAt(time) - this.startCycle));
    this.to = this.timeline.timeAt(this.startCycle + this.cycles);
  }

  /**
   * Ends a free recording on the last boundary that fits in `longestS`.
   * @param {number} longestS
   * @param {number} time
   */
  limit(longestS, time) {
    const coming = Math.floor(this.timeline.cycleAt(time)) + 1;
    if (this.cycles || time < this.from) return;
    if (this.timeline.timeAt(coming + 1) - this.from > longestS)
      this.round(this.timeline.timeAt(coming));
  }

  /**
   * What is due once the tape holds what was sung up to `time`. A draft is due only once.
   * @param {number} time
   * @returns {'draft' | 'take' | null}
   */
  due(time) {
    if (time >= Math.min(this.to, this.#until)) return 'take';
    const lead = Math.min(DRAFT_LEAD_S, (this.to - this.from) / 2);
    if (this.#drafted || time < this.to - lead) return null;
    this.#drafted = true;
    return 'draft';
  }

  /** @returns {Cut} */
  get cut() {
    const { from, to, startCycle } = this;
    return { from, to, until: Math.min(to, this.#until), startCycle, cycles: this.cycles ?? 1 };
  }
}

/**
 * The boundary at which the last cycles end. A press a little early means the coming one.
 * @param {number} cycle
 */
export const lastBoundary = (cycle) => Math.floor(cycle + 0.25);

/**
 * The fewest whole cycles that a loop fills exactly, since halving can leave a fraction.
 * @param {number} cycles
 * @returns {number}
 */
export const wholePasses = (cycles) =>
  Number.isInteger(cycles) ? cycles : wholePasses(2 * cycles);
