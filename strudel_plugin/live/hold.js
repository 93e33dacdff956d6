// The last period of a sound, repeated. It stands in for what has not come in time.

const SHORTEST_PERIOD_S = 0.004;
const LONGEST_PERIOD_S = 0.02;
const COMPARED_S = 0.01;
const SEARCH_RATE = 11025;

export class Hold {
  #past;
  #written = 0;
  #loop;
  #period = 1;
  #phase = 0;
  #rate;

  /** @param {number} sampleRate */
  constructor(sampleRate) {
    this.#rate = sampleRate;
    const kept = (LONGEST_PERIOD_S + COMPARED_S) * sampleRate;
    this.#past = new Float32Array(2 ** Math.ceil(Math.log2(1.1 * kept)));
    this.#loop = new Float32Array(this.#past.length);
  }

  /** @param {number} sample that has just been played */
  hear(sample) {
    this.#past[this.#written] = sample;
    this.#written = (this.#written + 1) % this.#past.length;
  }

  /** From here on, `next` carries on from what has been heard. */
  begin() {
    const stride = Math.ceil(this.#rate / SEARCH_RATE);
    const [shortest, longest] = [SHORTEST_PERIOD_S, LONGEST_PERIOD_S].map((s) => s * this.#rate);
    const rough = this.#bestPeriod(Math.round(shortest), longest, stride);
    const period = this.#bestPeriod(rough - stride, rough + stride, 1);
    // Tilted, so that its end meets its start.
    const step = this.#ago(1) - this.#ago(period + 1);
    for (let i = 0; i < period; i++)
      this.#loop[i] = this.#ago(period - i) + step * (1 - (i + 1) / period);
    this.#period = period;
    this.#phase = 0;
  }

  next() {
    return this.#loop[this.#phase++ % this.#period];
  }

  /** @type {(shortest: number, longest: number, stride: number) => number} */
  #bestPeriod(shortest, longest, stride) {
    let [best, least] = [shortest, Infinity];
    for (let period = shortest; period <= longest; period += stride) {
      let misfit = 0;
      for (let ago = 1; ago < COMPARED_S * this.#rate; ago += stride)
        misfit += (this.#ago(ago) - this.#ago(ago + period)) ** 2;
      if (misfit < least) [best, least] = [period, misfit];
    }
    return best;
  }

  /** @param {number} samples */
  #ago(samples) {
    return this.#past[(this.#written - samples) & (this.#past.length - 1)];
  }
}
