// The last second or two of a signal, written at one sample rate and read at another.

/** How far to either side of a position its reading looks, in samples of the lower rate. */
const REACH = 12;
const PHASES = 256;
const SIZE = 2 ** 16;

const KERNEL = Float32Array.from({ length: REACH * PHASES + 2 }, (_, index) => {
  const angle = (Math.PI * index) / PHASES;
  const window = 0.42 + 0.5 * Math.cos(angle / REACH) + 0.08 * Math.cos((2 * angle) / REACH);
  return index ? (window * Math.sin(angle)) / angle : 1;
});

export class Ring {
  #samples = new Float32Array(SIZE);
  #cutoff;

  /** @param {number} step written samples for each that is read */
  constructor(step) {
    this.step = step;
    this.#cutoff = Math.min(1, 1 / step);
    /** In written samples. */
    this.reach = step === 1 ? 0 : REACH / this.#cutoff;
  }

  /**
   * @param {number} position of the first sample
   * @param {Float32Array} samples
   */
  write(position, samples) {
    for (let i = 0; i < samples.length; i++)
      this.#samples[(position + i) & (SIZE - 1)] = samples[i];
  }

  /**
   * @param {number} position among the written samples, of the first that is read
   * @param {Float32Array} into
   */
  read(position, into) {
    for (let i = 0; i < into.length; i++) into[i] = this.#at(position + i * this.step);
    return into;
  }

  /** @param {number} position */
  #at(position) {
    if (!this.reach) return this.#samples[Math.round(position) & (SIZE - 1)];
    let sum = 0;
    for (let near = Math.ceil(position - this.reach); near <= position + this.reach; near++) {
      const distance = Math.abs(near - position) * this.#cutoff * PHASES;
      const index = Math.floor(distance);
      const weight = KERNEL[index] + (distance - index) * (KERNEL[index + 1] - KERNEL[index]);
      sum += weight * this.#samples[near & (SIZE - 1)];
    }
    return sum * this.#cutoff;
  }
}
