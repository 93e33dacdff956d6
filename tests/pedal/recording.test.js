import assert from 'node:assert/strict';
import { test } from 'node:test';

import { lastBoundary, Recording, wholePasses } from '../../strudel_plugin/pedal/recording.js';
import { Timeline } from '../../strudel_plugin/plugin/timeline.js';

// Cycle 3 is at 106 s.
const steady = new Timeline(0.5, 0, 100);

test('a draft is due once, shortly before the take', () => {
  const recording = new Recording(steady, 3, 2);
  const due = [105, 109, 109.4, 109.5, 110].map((time) => recording.due(time));
  assert.deepEqual(due, [null, null, 'draft', null, 'take']);
  assert.deepEqual(recording.cut, { from: 106, to: 110, until: 110, startCycle: 3, cycles: 2 });
});

test('stopping rounds to whole cycles, and never to none or to more than were asked for', () => {
  for (const [asked, time, cycles] of [
    [null, 106.1, 1],
    [null, 108.9, 1],
    [null, 109.1, 2],
    [4, 110.2, 2],
    [1, 109.5, 1],
  ]) {
    const recording = new Recording(steady, 3, asked);
    recording.round(time);
    assert.deepEqual([recording.cycles, recording.to], [cycles, 106 + 2 * cycles]);
  }
});

test('punching out keeps the length, and is due at once', () => {
  const recording = new Recording(steady, 3, 4);
  recording.punchOut(107);
  assert.equal(recording.due(107), 'take');
  assert.deepEqual(recording.cut, { from: 106, to: 114, until: 107, startCycle: 3, cycles: 4 });
});

test('a change of tempo moves only the boundaries that are still to come', () => {
  const recording = new Recording(steady, 3, 2);
  recording.follow(new Timeline(1, 2, 104), 104);
  assert.deepEqual([recording.from, recording.to], [105, 107]);
  recording.follow(new Timeline(0.25, 4, 106), 106);
  assert.deepEqual([recording.from, recording.to], [105, 110]);
});

test('a take keeps its own time when the transport stops or starts over', () => {
  const recording = new Recording(steady, 3, 2);
  recording.follow(null, 107);
  recording.follow(new Timeline(0.5, 0, 108), 108);
  assert.deepEqual([recording.from, recording.to], [106, 110]);
});

test('a free recording ends by itself within the longest take', () => {
  const recording = new Recording(steady, 3, null);
  for (let time = 105; time < 130; time += 0.01) recording.limit(11, time);
  assert.deepEqual([recording.cycles, recording.to], [5, 116]);
});

test('keeping a little early means the coming boundary', () => {
  assert.deepEqual([7.7, 7.8, 8, 8.6].map(lastBoundary), [7, 8, 8, 8]);
});

test('an overdub on a halved loop lasts whole cycles and whole passes', () => {
  assert.deepEqual([0.25, 1.5, 4].map(wholePasses), [1, 3, 4]);
});
