// Tracks as the server sends them: a row of numbers per frame, and the outline of the tract.

const SECTIONS = 44;
const DIAMETER_STEP = 1 / 50;

export class Frames {
  #values;
  #diameters;

  /** @param {Record<string, any>} message a `description`, or a render's `mouth` */
  constructor({ tracks, diameters }) {
    /** @type {string[]} */
    this.names = tracks.names;
    /** @type {number} */
    this.frameRate = tracks.frame_rate;
    this.#values = new Float32Array(tracks.values.buffer);
    this.#diameters = /** @type {Uint8Array} */ (diameters);
    this.length = this.#values.length / this.names.length;
  }

  /** @param {number} seconds */
  indexAt(seconds) {
    return Math.max(0, Math.min(Math.round(seconds * this.frameRate), this.length - 1));
  }

  /** One track over all frames. @param {string} name */
  track(name) {
    const column = this.names.indexOf(name);
    return Float32Array.from(
      { length: this.length },
      (_, row) => this.#values[row * this.names.length + column],
    );
  }

  /** Every track at one moment. @param {number} seconds */
  at(seconds) {
    const start = this.indexAt(seconds) * this.names.length;
    return Object.fromEntries(this.names.map((name, i) => [name, this.#values[start + i]]));
  }

  /** From glottis to lips, in Pink Trombone's unit. @param {number} seconds */
  diametersAt(seconds) {
    const start = this.indexAt(seconds) * SECTIONS;
    const steps = this.#diameters.subarray(start, start + SECTIONS);
    return Float32Array.from(steps, (step) => step * DIAMETER_STEP);
  }
}
