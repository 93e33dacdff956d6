// Measures the round trip from the speakers to the microphone with a few sweeps.

const SWEEP_S = 0.04;
const SWEEP_HZ = [400, 5000]; // within reach of phone speakers and 16 kHz headsets
const LONGEST_TRIP_S = 0.6;
// Uneven, so that a steady beat in the room cannot pass for the echo.
const SWEEP_TIMES_S = [0, 0.63, 1.31, 1.96, 2.67];
const AGREEMENT_S = 0.002;
const LEAST_PROMINENCE = 6;

export const CALIBRATION_S = 2.67 + LONGEST_TRIP_S + SWEEP_S;

/** @param {number} sampleRate */
function sweep(sampleRate) {
  const [low, high] = SWEEP_HZ;
  return Float32Array.from({ length: Math.round(SWEEP_S * sampleRate) }, (_, i) => {
    const t = i / sampleRate;
    const turns = low * t + ((high - low) * t * t) / (2 * SWEEP_S);
    return 0.5 * Math.sin((Math.PI * t) / SWEEP_S) * Math.sin(2 * Math.PI * turns);
  });
}

/**
 * The sound to play, CALIBRATION_S long.
 * @param {number} sampleRate
 */
export function calibrationSound(sampleRate) {
  const sound = new Float32Array(Math.ceil(CALIBRATION_S * sampleRate));
  for (const time of SWEEP_TIMES_S) sound.set(sweep(sampleRate), Math.round(time * sampleRate));
  return sound;
}

/**
 * What was heard, filtered so that each sweep in it becomes a spike at the sweep's start.
 * @param {Float32Array<ArrayBuffer>} heard
 * @param {number} sampleRate
 */
export async function matchSweeps(heard, sampleRate) {
  const kernel = sweep(sampleRate).reverse();
  const context = new OfflineAudioContext(1, heard.length + kernel.length, sampleRate);
  const source = new AudioBufferSourceNode(context, { buffer: monoBuffer(heard, sampleRate) });
  const filter = new ConvolverNode(context, { buffer: monoBuffer(kernel, sampleRate) });
  source.connect(filter).connect(context.destination);
  source.start();
  return (await context.startRendering()).getChannelData(0).subarray(kernel.length - 1);
}

/**
 * The delay in seconds that most sweeps agree on, or null if they were not heard clearly.
 * @param {Float32Array} matched from matchSweeps, starting when the sound started
 * @param {number} sampleRate
 */
export function roundTrip(matched, sampleRate) {
  const delays = SWEEP_TIMES_S.flatMap((time) => {
    const from = Math.round(time * sampleRate);
    const window = matched.subarray(from, from + LONGEST_TRIP_S * sampleRate).map(Math.abs);
    const highest = window.reduce((most, x) => Math.max(most, x), 0);
    const rms = Math.sqrt(window.reduce((sum, x) => sum + x * x, 0) / window.length);
    if (highest <= LEAST_PROMINENCE * rms) return [];
    // The direct sound comes first, though a wall's reflection may be louder.
    return [window.findIndex((x) => x > 0.6 * highest) / sampleRate];
  });
  const agreeing = (/** @type {number} */ delay) =>
    delays.filter((other) => Math.abs(other - delay) <= AGREEMENT_S).length;
  return delays.findLast((delay) => agreeing(delay) > SWEEP_TIMES_S.length / 2) ?? null;
}

/**
 * @param {Float32Array<ArrayBuffer>} samples
 * @param {number} sampleRate
 */
export function monoBuffer(samples, sampleRate) {
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  buffer.copyToChannel(samples, 0);
  return buffer;
}
