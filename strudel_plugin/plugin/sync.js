// Keeps the host's transport with the room's. Alone, it only reports; with others, it follows.

import { clamp } from './numbers.js';
import { isSounding, roomTimeline, serverOffset } from './timeline.js';
import { strudel } from './strudel.js';

const REPORT_EVERY_S = 2;
// A correction starts above the first and ends below the second, so that noise moves nothing.
const TOLERATED_S = 0.002;
const SETTLED_S = 0.0003;
// The most that a correction changes the tempo while something is audible.
const STEEPEST_SLIDE = 0.05;
// A silent transport is moved again until it is this near.
const LANDED_S = 0.01;
// With no tick for this long the audio was suspended, and there is no beat to keep.
const ASLEEP_MS = 1500;

/** @typedef {import('./timeline.js').Timeline} Timeline */

export class Sync {
  /** True while a transport that has just started is held silent, to be moved to the room's place. */
  landing = true;
  /** The tempo at the last tick. @type {number | undefined} */
  #cps;
  /** The tempo that the code asked for, until it is in force and has been reported. @type {number | undefined} */
  #askedCps;
  /** The room's tempo, when we last took it over. @type {number | undefined} */
  #adoptedCps;
  #unanswered = 0;
  #reportedAt = -Infinity;
  #tickedAt = performance.now();
  #sliding = false;
  #onPlaced = () => {};
  #host;
  #room;

  /**
   * @param {import('./host.js').Host} host
   * @param {import('../net/room.js').Room} room
   */
  constructor(host, room) {
    this.#host = host;
    this.#room = room;
    this.landing = !host.audible;
  }

  /** Whether Strudel has to stay silent in this tick. */
  get holding() {
    return this.landing && this.#room.othersPlay;
  }

  /** Resolves once the server has heard us play, and we lead or have joined. @returns {Promise<void>} */
  placed() {
    return new Promise((resolve) => (this.#onPlaced = resolve));
  }

  /** @param {number} cps */
  askTempo(cps) {
    this.#askedCps = cps;
  }

  stop() {
    if (this.#cps !== undefined) this.#room.tell({ type: 'stop' });
    this.landing = true;
    this.#cps = undefined;
    this.#reportedAt = -Infinity;
  }

  /**
   * @param {Timeline} own
   * @param {number} horizon the cycle at which the next tick begins
   */
  tick(own, horizon) {
    const context = strudel.getAudioContext();
    const asleep = !isSounding(context) || performance.now() - this.#tickedAt > ASLEEP_MS;
    this.landing ||= asleep;
    this.#tickedAt = performance.now();
    if (this.#room.connected) this.#report(own, own.time + serverOffset(context, this.#room));
    else this.#reportedAt = -Infinity;
    this.#cps = own.cps;
    if (!this.#room.othersPlay) {
      this.landing = false;
    } else if (!this.#unanswered && this.#askedCps === undefined) {
      // Until the server has heard our tempo, the room's timeline is out of date.
      this.#follow(own, horizon, roomTimeline(context, this.#room));
      this.landing ||= asleep;
    }
    if (!this.landing && this.#room.players.length) this.#onPlaced();
  }

  /**
   * @param {Timeline} own
   * @param {number} time the server's, at `own.cycle`
   */
  #report({ cps, cycle }, time) {
    // A pattern can change the tempo too, with the `cps` control.
    const changed = this.#cps !== undefined && cps !== this.#cps && cps !== this.#adoptedCps;
    const asked = cps === this.#askedCps;
    if (changed || Math.abs(time - this.#reportedAt) > REPORT_EVERY_S) {
      this.#reportedAt = time;
      this.#room.tell({ type: 'play', cps, cycle, time });
    }
    if (changed || asked) {
      this.#askedCps = this.#adoptedCps = undefined;
      this.#unanswered++;
      this.#room.tell({ type: 'tempo', cps, time }).then(() => this.#unanswered--);
    }
  }

  /**
   * @param {Timeline} own
   * @param {number} horizon
   * @param {Timeline} room
   */
  #follow(own, horizon, room) {
    if (own.cps !== room.cps) {
      this.#adoptedCps = room.cps;
      return this.#host.setCps(room.cps);
    }
    const { gearbox } = this.#host;
    gearbox.steady?.();
    const behind = room.cycleAt(own.time) - own.cycle;
    this.#sliding = Math.abs(behind) / own.cps > (this.#sliding ? SETTLED_S : TOLERATED_S);
    if (this.landing || (this.#sliding && !this.#host.audible)) {
      this.landing &&= Math.abs(behind) / own.cps > LANDED_S;
      return gearbox.jump(behind);
    }
    if (!this.#sliding) return;
    // The beat slides into place. The count of whole cycles changes at a bar line.
    const wholeCycles = Math.round(behind);
    const tick = horizon - own.cycle;
    if (wholeCycles && Math.ceil(horizon) - horizon <= tick) gearbox.jump(wholeCycles);
    const step = STEEPEST_SLIDE * Math.min(tick, 0.1 * own.cps);
    gearbox.slide(clamp(behind - wholeCycles, -step, step));
  }
}
