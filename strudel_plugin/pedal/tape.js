/** The last stretch of the microphone, addressed in the audio context's time. */
export class Tape {
  #ring;
  #first = Infinity;
  #end = 0;

  /**
   * @param {number} sampleRate
   * @param {number} lengthS how much is kept
   */
  constructor(sampleRate, lengthS) {
    this.sampleRate = sampleRate;
    this.#ring = new Float32Array(Math.ceil(sampleRate * lengthS));
  }

  /** The time up to which samples have arrived. */
  get endTime() {
    return this.#end / this.sampleRate;
  }

  /**
   * Frames skipped since the last write become silence.
   * @param {number} frame
   * @param {Float32Array} samples
   */
  write(frame, samples) {
    const ring = this.#ring;
    this.#first = Math.min(this.#first, frame);
    const skippedFrom = Math.max(this.#end, this.#first, frame - ring.length);
    for (let at = skippedFrom; at < frame; at++) ring[at % ring.length] = 0;
    for (let i = 0; i < samples.length; i++) ring[(frame + i) % ring.length] = samples[i];
    this.#end = frame + samples.length;
  }

  /**
   * Silent wherever the tape has nothing: before it began, overwritten, or yet to come.
   * @param {number} fromTime
   * @param {number} toTime
   */
  read(fromTime, toTime) {
    const ring = this.#ring;
    const from = Math.round(fromTime * this.sampleRate);
    const samples = new Float32Array(
      Math.max(0, Math.round((toTime - fromTime) * this.sampleRate)),
    );
    const end = Math.min(from + samples.length, this.#end);
    for (let at = Math.max(from, this.#first, this.#end - ring.length); at < end; at++) {
      samples[at - from] = ring[at % ring.length];
    }
    return samples;
  }
}
