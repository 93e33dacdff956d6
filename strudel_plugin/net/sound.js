// A render's bytes as audio.

const SAMPLE_RATE = 44100;
const BLOCK_SAMPLES = 128;
const BLOCK_BYTES = 8 + BLOCK_SAMPLES;

/** @typedef {{codec: string, n_samples: number, data: Uint8Array}} Sound */

/** @param {Sound} sound */
export function samplesOf({ codec, n_samples, data }) {
  if (codec === 'f32') return new Float32Array(data.buffer);
  const view = new DataView(data.buffer);
  const samples = new Float32Array(n_samples);
  for (let first = 0, at = 0; first < n_samples; first += BLOCK_SAMPLES, at += BLOCK_BYTES) {
    const start = view.getFloat32(at, true);
    const step = view.getFloat32(at + 4, true);
    for (let i = 0, sum = 0; i < BLOCK_SAMPLES && first + i < n_samples; i++) {
      sum += view.getInt8(at + 8 + i);
      samples[first + i] = start + step * sum;
    }
  }
  return samples;
}

/**
 * A mono WAV file. `decodeAudioData` resamples one properly, where a buffer at another rate than
 * its context would be interpolated linearly and lose its top octave.
 * @param {Float32Array} samples
 */
export function wavOf(samples, sampleRate = SAMPLE_RATE) {
  /** @param {string} text */
  const tag = (text) => new DataView(new TextEncoder().encode(text).buffer).getUint32(0, true);
  const size = samples.byteLength;
  const floatMono = 3 | (1 << 16);
  const fourBytesOf32Bits = 4 | (32 << 16);
  const file = new Uint32Array(11 + samples.length);
  file.set([tag('RIFF'), 36 + size, tag('WAVE'), tag('fmt '), 16, floatMono, sampleRate]);
  file.set([4 * sampleRate, fourBytesOf32Bits, tag('data'), size], 7);
  new Float32Array(file.buffer, 44).set(samples);
  return file.buffer;
}
