// One voice coming back from the server: blocks in, and sound out with no click at a gap.

import { Ring } from './ring.js';
import { HOP, STREAM_RATE } from './terms.js';

const FADE_S = 0.003;
const KEPT_BLOCKS = 128;

export class Playout {
  #ring;
  #fadeStep;
  /** The number of the block that each place in the ring holds. */
  #numbers = new Float64Array(KEPT_BLOCKS).fill(NaN);
  #gain = 0;
  #last = 0;
  /** The last sample before a gap, dying away. */
  #tail = 0;

  /** @param {number} sampleRate the context's */
  constructor(sampleRate) {
    this.#ring = new Ring(STREAM_RATE / sampleRate);
    this.#fadeStep = 1 / (FADE_S * sampleRate);
    this.reach = this.#ring.reach;
  }

  /**
   * @param {number} number
   * @param {Float32Array} samples
   */
  put(number, samples) {
    this.#ring.write(number * HOP, samples);
    this.#numbers[number % KEPT_BLOCKS] = number;
  }

  /** What comes next does not go on from what was played. */
  cut() {
    this.#tail = this.#last;
    this.#gain = 0;
  }

  /**
   * @param {number} position in the stream's samples
   * @param {Float32Array} into silence
   */
  play(position, into) {
    const end = position + (into.length - 1) * this.#ring.step;
    if (this.#has(position - this.reach) && this.#has(end + this.reach)) {
      this.#ring.read(position, into);
    } else {
      this.cut();
      if (Math.abs(this.#tail) < 1e-6) return;
    }
    for (let i = 0; i < into.length; i++) {
      this.#gain = Math.min(this.#gain + this.#fadeStep, 1);
      this.#tail = Math.abs(this.#tail) < 1e-9 ? 0 : this.#tail * (1 - 2 * this.#fadeStep);
      into[i] = this.#last = into[i] * this.#gain + this.#tail;
    }
  }

  /** @param {number} position */
  #has(position) {
    const number = Math.floor(Math.round(position) / HOP);
    return this.#numbers[number % KEPT_BLOCKS] === number;
  }
}
