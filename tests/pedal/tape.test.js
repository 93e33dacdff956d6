import assert from 'node:assert/strict';
import { test } from 'node:test';

import { fromPcm, toPcm } from '../../strudel_plugin/pedal/pcm.js';
import { Tape } from '../../strudel_plugin/pedal/tape.js';
import { seeded } from './random.js';

test('any stretch reads back what was written there, and silence everywhere else', () => {
  const random = seeded(1);
  const below = (limit) => Math.floor(random() * limit);
  for (const sampleRate of [16000, 44100, 48000]) {
    const kept = sampleRate / 100;
    const tape = new Tape(sampleRate, 0.01);
    const written = new Set();
    let frame = 1000;
    for (let block = 0; block < 300; block++) {
      if (random() < 0.1) frame += below(2 * kept);
      const samples = Float32Array.from({ length: 1 + below(128) }, (_, i) => frame + i);
      tape.write(frame, samples);
      samples.forEach((at) => written.add(at));
      frame += samples.length;

      const [from, length] = [frame - below(2 * kept), below(2 * kept)];
      const expected = Float32Array.from({ length }, (_, i) =>
        written.has(from + i) && from + i >= frame - kept ? from + i : 0,
      );
      assert.deepEqual(tape.read(from / sampleRate, (from + length) / sampleRate), expected);
    }
  }
});

test('samples past full scale clip, and do not wrap', () => {
  assert.deepEqual(
    fromPcm(toPcm(Float32Array.of(-3, -1, 0, 1, 3))),
    Float32Array.of(-1, -1, 0, 1, 1),
  );
});
