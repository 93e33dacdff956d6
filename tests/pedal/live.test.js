import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Delay } from '../../strudel_plugin/live/delay.js';
import { mouthAt, noteAt } from '../../strudel_plugin/live/plan.js';
import { Playout } from '../../strudel_plugin/live/playout.js';
import { Ring } from '../../strudel_plugin/live/ring.js';
import { HOP, SHORTEST_DELAY_S, STREAM_RATE } from '../../strudel_plugin/live/terms.js';

const sine = (hertz, rate, length, first = 0) =>
  Float32Array.from({ length }, (_, i) => Math.sin((2 * Math.PI * hertz * (first + i)) / rate));
const peak = (samples) => Math.max(...samples.map(Math.abs));

for (const rate of [8000, 16000, 44100, 48000, 96000, 192000]) {
  test(`a tone keeps its shape and its time between ${rate} Hz and the stream`, () => {
    for (const [from, to] of [
      [rate, STREAM_RATE],
      [STREAM_RATE, rate],
    ]) {
      // Ten hours in, where the positions no longer fit 32 bits.
      const [hertz, seconds] = [0.3 * Math.min(from, to), 36_000];
      const ring = new Ring(from / to);
      ring.write(seconds * from - 500, sine(hertz, from, 8000, -500));
      const read = ring.read(seconds * from, new Float32Array(256));
      assert.ok(peak(sine(hertz, to, 256).map((wanted, i) => wanted - read[i])) < 0.002);
    }
  });
}

test('what the lower rate cannot hold does not fold back', () => {
  const ring = new Ring(96000 / STREAM_RATE);
  ring.write(0, sine(30000, 96000, 4000));
  assert.ok(peak(ring.read(500, new Float32Array(HOP))) < 0.001);
});

/** What is played of 40 blocks of `sound`, when `sent` says what came of each. */
function playedOf(sound, sent, rate = STREAM_RATE) {
  const playout = new Playout(rate);
  for (let number = 0; number < 40; number++) {
    const samples = sound.subarray(number * HOP, (number + 1) * HOP);
    if (sent(number) !== 'nothing')
      playout.put(number, sent(number) === 'rest' ? undefined : samples);
  }
  const played = new Float32Array(Math.floor((39 * HOP * rate) / STREAM_RATE / 128) * 128);
  for (let at = 0; at < played.length; at += 128)
    playout.play((at * STREAM_RATE) / rate, played.subarray(at, at + 128));
  return played;
}

const during = (from, to, what) => (number) => (number >= from && number < to ? what : 'sound');
const sharpest = (samples) => peak(samples.subarray(1).map((sample, i) => sample - samples[i]));

for (const rate of [16000, 44100, 48000, 96000]) {
  test(`a note is held across four missing blocks at ${rate} Hz`, () => {
    for (const hertz of [55, 131, 247, 620]) {
      const tone = sine(hertz, STREAM_RATE, 40 * HOP);
      const whole = playedOf(tone, () => 'sound', rate);
      const held = playedOf(tone, during(10, 14, 'nothing'), rate);
      assert.ok(peak(held.map((sample, i) => sample - whole[i])) < 0.35, `${hertz} Hz`);
      assert.ok(sharpest(held) < 1.2 * sharpest(whole));
    }
  });
}

test('a stall is a silence with no click, and the rest stays in its place', () => {
  const tone = sine(100, STREAM_RATE, 40 * HOP);
  const played = playedOf(tone, during(4, 20, 'nothing'));
  assert.ok(sharpest(played) < 0.03);
  assert.equal(peak(played.subarray(12 * HOP, 20 * HOP)), 0);
  assert.ok(peak(played.map((sample, i) => sample - tone[i]).subarray(21 * HOP)) < 1e-5);
});

test('a rest is not held across', () => {
  const played = playedOf(sine(100, STREAM_RATE, 40 * HOP), during(4, 8, 'rest'));
  assert.ok(sharpest(played) < 0.03);
  assert.equal(peak(played.subarray(4.5 * HOP, 8 * HOP)), 0);
  assert.ok(peak(played.subarray(8.5 * HOP, 10 * HOP)) > 0.99);
});

function answer(delay, seconds, neededS) {
  for (let block = 0; block < 86 * seconds; block++) delay.note(neededS(block));
  return delay.seconds;
}

test('stalls leave the delay as it was', () => {
  const delay = new Delay();
  for (let stall = 0; stall < 5; stall++) {
    assert.equal(
      answer(delay, 4, () => 0.025),
      SHORTEST_DELAY_S,
    );
    assert.equal(
      answer(delay, 0.5, (block) => 2 - block / 86),
      SHORTEST_DELAY_S,
    );
  }
});

test('a hiccup now and then leaves the delay alone, and one in every half second raises it', () => {
  const delay = new Delay();
  const every = (blocks) => (block) => (block % blocks === 20 ? 0.07 : 0.025);
  answer(delay, 4, () => 0.025);
  assert.equal(answer(delay, 60, every(150)), SHORTEST_DELAY_S);
  const settled = answer(delay, 4, every(40));
  assert.ok(settled > 0.07 && settled < 0.085);
});

test('the delay covers a long road, holds still on it, and comes back', () => {
  const delay = new Delay();
  const far = (block) => 0.18 + 0.06 * Math.sin(block * block);
  const settled = answer(delay, 2, far);
  assert.ok(settled > 0.24 && settled < 0.3);
  assert.equal(answer(delay, 60, far), settled);
  assert.equal(
    answer(delay, 4.5, () => 0.025),
    SHORTEST_DELAY_S,
  );
});

test('a plan gives the note, its curves and the place in the loop at a time', () => {
  const note = { begin: 0.5, end: 1.5, pitch: 48, controls: { lips: [0, 1, 0] }, blend: {} };
  const lines = [{ origin: 10, cps: 0.5, notes: [note] }];
  assert.equal(noteAt(lines, 10.5), null);
  assert.equal(noteAt(lines, 10.99).pitch, 48);
  assert.equal(noteAt(lines, 11.25).controls.lips, 0.5);
  const playhead = { take: 'a', position: 0.75, turnsPerS: 0.25 };
  const steps = [{ time: 1, note: {}, playhead }, { time: 4 }];
  assert.equal(mouthAt(steps, 3).position, 0.25);
  assert.equal(mouthAt(steps, 4), undefined);
});
