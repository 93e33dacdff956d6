// A stretch of one render, scheduled to sound. Its fades are linear, so that the slices on either
// side of a join add up to the render itself.

/** How long one slice takes to replace another, or to come in late. */
export const SWAP_S = 0.02;

/**
 * Times are the context's, and whole frames, so that neighbours read the same samples.
 * @typedef {object} Cue
 * @property {import('./renders.js').Render} render
 * @property {number} origin when the render's first sample falls
 * @property {number} from when the fade in starts
 * @property {number} to when the fade out starts
 * @property {number} fadeIn
 * @property {number} fadeOut
 */

/** @type {(param: AudioParam, from: number, to: number, at: number, seconds: number) => void} */
function ramp(param, from, to, at, seconds) {
  param.setValueAtTime(from, at);
  param.linearRampToValueAtTime(to, at + seconds);
}

export class Slice {
  /** It cannot be dropped before this, while it is still coming in. */
  steadyFrom = 0;
  #source;
  #swap;

  /**
   * @param {AudioNode} output
   * @param {Cue} cue
   * @param {number} at the earliest time that can still be scheduled
   * @param {boolean} replaces whether another slice is dropped for it at that time
   */
  constructor(output, cue, at, replaces) {
    const { context } = output;
    const { render, origin, from, to, fadeIn, fadeOut } = cue;
    this.cue = cue;
    this.start = Math.max(from, at);
    this.end = to + fadeOut;

    const gate = new GainNode(context, { gain: at > from ? 1 : 0 });
    if (at <= from) ramp(gate.gain, 0, 1, from, Math.min(fadeIn, to - from));
    ramp(gate.gain, 1, 0, Math.max(to, at), fadeOut);
    this.#swap = new GainNode(context);
    if (replaces || at > from) {
      this.#swap.gain.value = 0;
      ramp(this.#swap.gain, 0, 1, at, SWAP_S);
      this.steadyFrom = at + SWAP_S;
    }

    this.#source =
      render.source?.() ?? new AudioBufferSourceNode(context, { buffer: render.buffer });
    this.#source.connect(gate).connect(this.#swap).connect(output);
    this.#source.onended = () => this.#swap.disconnect();
    this.#source.start(this.start, this.start - origin);
    this.#source.stop(this.end + SWAP_S);
  }

  /** @param {Cue} cue */
  follows(cue) {
    const fields = /** @type {(keyof Cue)[]} */ (Object.keys(cue));
    return fields.every((field) => cue[field] === this.cue[field]);
  }

  /** Fade out from `at`. @param {number} at */
  drop(at) {
    const from = Math.max(at, this.steadyFrom);
    if (from >= this.end) return;
    ramp(this.#swap.gain, 1, 0, from, SWAP_S);
    this.end = Math.min(this.end, from + SWAP_S);
    this.#source.stop(this.end + SWAP_S);
  }
}
