// How long after a block went in its answer is played. An answer that comes later is dropped.

import { LONGEST_DELAY_S, SHORTEST_DELAY_S } from './terms.js';

const ANSWERS_PER_SPELL = 43;
const SPELLS = 7;
const CALM_SPELLS = 4;
const WORTH_A_SKIP = 0.2;

/** A longer road is a rougher one too. @param {number} seconds */
const withSpare = (seconds) => seconds + 0.005 + 0.15 * (seconds - SHORTEST_DELAY_S);

/**
 * It follows the slowest answer of a typical half second. A long road to the server or a busy
 * machine moves it. A stall does not, and nor does a hiccup, which the playout holds across.
 */
export class Delay {
  seconds = SHORTEST_DELAY_S;
  /** The slowest answer of each spell. @type {number[]} */
  #spells = [];
  #slowest = 0;
  #count = 0;

  /** @param {number} neededS the delay at which an answer would just have been in time */
  note(neededS) {
    this.#slowest = Math.max(this.#slowest, neededS);
    if (++this.#count < ANSWERS_PER_SPELL) return;
    this.#spells = [...this.#spells.slice(1 - SPELLS), this.#slowest];
    this.#slowest = this.#count = 0;
    if (this.#spells.length < 2) return;
    const slowestFirst = [...this.#spells].sort((a, b) => b - a);
    const needed = slowestFirst[slowestFirst.length >> 1];
    const worst = Math.max(slowestFirst[1], ...this.#spells.slice(-CALM_SPELLS));
    // Each change is a skip in the sound, so it falls only when that is safe and worth it.
    if (needed > this.seconds) this.seconds = Math.min(withSpare(needed), LONGEST_DELAY_S);
    else if (worst <= SHORTEST_DELAY_S) this.seconds = SHORTEST_DELAY_S;
    else if (withSpare(worst) < this.seconds * (1 - WORTH_A_SKIP)) this.seconds = withSpare(worst);
  }
}
