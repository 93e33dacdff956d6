const FULL_SCALE = 32767;

/**
 * 16-bit samples, as the server takes them.
 * @param {Float32Array} samples
 */
export function toPcm(samples) {
  const pcm = new Int16Array(samples.length);
  for (let i = 0; i < samples.length; i++) {
    pcm[i] = Math.round(FULL_SCALE * Math.max(-1, Math.min(1, samples[i])));
  }
  return pcm;
}

/** @param {Int16Array} pcm */
export const fromPcm = (pcm) => Float32Array.from(pcm, (sample) => sample / FULL_SCALE);
