// One voice coming back from the server: blocks in, and sound out that is held across a short gap.

import { Hold } from './hold.js';
import { Ring } from './ring.js';
import { HOP, STREAM_RATE } from './terms.js';

const FADE_S = 0.004;
// Any longer, and a held sound is heard as a stutter.
const HELD_S = 0.08;
const KEPT_BLOCKS = 128;

export class Playout {
  #ring;
  #hold;
  #fadeStep;
  #mostHeld;
  /** The number of the block that each place in the ring holds. */
  #numbers = new Float64Array(KEPT_BLOCKS).fill(NaN);
  #rests = new Uint8Array(KEPT_BLOCKS);
  /** Of the blocks' own sound. The held one has the remainder, times `#heldGain`. */
  #gain = 0;
  #heldGain = 0;
  #held = 0;

  /** @param {number} sampleRate the context's */
  constructor(sampleRate) {
    this.#ring = new Ring(STREAM_RATE / sampleRate);
    this.#hold = new Hold(sampleRate);
    this.#fadeStep = 1 / (FADE_S * sampleRate);
    this.#mostHeld = HELD_S * sampleRate;
    this.reach = this.#ring.reach;
  }

  /**
   * @param {number} number
   * @param {Float32Array | undefined} samples none for a rest
   */
  put(number, samples) {
    if (samples) this.#ring.write(number * HOP, samples);
    this.#numbers[number % KEPT_BLOCKS] = number;
    this.#rests[number % KEPT_BLOCKS] = Number(!samples);
  }

  /** What comes next does not go on from what was played. */
  cut() {
    if (!this.#gain) return;
    this.#hold.begin();
    this.#gain = this.#held = 0;
    this.#heldGain = 1;
  }

  /**
   * @param {number} position in the stream's samples
   * @param {Float32Array} into silence
   */
  play(position, into) {
    const end = position + (into.length - 1) * this.#ring.step;
    const [first, last] = [this.#state(position - this.reach), this.#state(end + this.reach)];
    const sounds = first === 'sound' && last === 'sound';
    if (sounds) this.#ring.read(position, into);
    else this.cut();
    if (last === 'rest') this.#held = Infinity;
    for (let i = 0; i < into.length; i++) {
      if (sounds) this.#gain = Math.min(this.#gain + this.#fadeStep, 1);
      into[i] *= this.#gain;
      if (this.#gain < 1 && this.#heldGain) {
        if (this.#held++ > this.#mostHeld)
          this.#heldGain = Math.max(this.#heldGain - this.#fadeStep, 0);
        into[i] += this.#hold.next() * this.#heldGain * (1 - this.#gain);
      }
      this.#hold.hear(into[i]);
    }
  }

  /** @param {number} position */
  #state(position) {
    const number = Math.floor(Math.round(position) / HOP);
    if (this.#numbers[number % KEPT_BLOCKS] !== number) return 'missing';
    return this.#rests[number % KEPT_BLOCKS] ? 'rest' : 'sound';
  }
}
