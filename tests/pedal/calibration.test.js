import assert from 'node:assert/strict';
import { test } from 'node:test';

import { calibrationSound, roundTrip } from '../../strudel_plugin/pedal/calibration.js';
import { seeded } from './random.js';

const RATE = 16000;
const sound = calibrationSound(RATE);
const sweep = sound.slice(0, 0.04 * RATE);

/** What matchSweeps has the browser do. */
function matched(heard) {
  return heard.map((_, at) => {
    let sum = 0;
    for (let i = 0; i < sweep.length && at + i < heard.length; i++) sum += sweep[i] * heard[at + i];
    return sum;
  });
}

test('finds the direct sound in a noisy room with a louder reflection, in either polarity', () => {
  const random = seeded(7);
  for (const [delayS, gain] of [
    [0.004, 0.1],
    [0.087, -0.1],
    [0.48, 0.05],
  ]) {
    const after = (at, seconds) => sound[at - Math.round(seconds * RATE)] ?? 0;
    const heard = sound.map(
      (_, at) =>
        gain * (after(at, delayS) + 1.2 * after(at, delayS + 0.013)) + 0.03 * (random() - 0.5),
    );
    assert.ok(Math.abs(roundTrip(matched(heard), RATE) - delayS) < 0.001);
  }
});

test('silence, noise and a steady beat are not taken for the sweeps', () => {
  const random = seeded(8);
  const beat = (_, at) => sweep[at % (RATE / 2)] ?? 0;
  for (const room of [() => 0, () => random() - 0.5, beat]) {
    assert.equal(roundTrip(matched(sound.map(room)), RATE), null);
  }
});
