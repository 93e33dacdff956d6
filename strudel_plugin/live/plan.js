// What the pattern wants of the stream for the next moments, and that at one time.

import { clamp, modulo } from '../plugin/numbers.js';
import { BLOCK_S } from './terms.js';

// A voice sings this long before and after its note, so that the note's gate has sound to fade.
const AROUND_S = 3 * BLOCK_S;

/**
 * Times are the context's.
 * @typedef {{origin: number, cps: number, notes: import('../plugin/requests.js').SungNote[]}} Line
 *   one voice's cycle, which starts at `origin`
 * @typedef {{take: string, position: number, turnsPerS: number}} Playhead
 * @typedef {{time: number, note?: object, playhead?: Playhead}} Step
 *   a vocoder's mouth from `time` on: none without a note, and the microphone's without a playhead
 * @typedef {{voices: Line[][], carriers: Step[][]}} Plan
 */

/** @type {(curve: number | number[], share: number) => number} */
function valueAt(curve, share) {
  if (!Array.isArray(curve)) return curve;
  const at = share * (curve.length - 1);
  return curve[Math.floor(at)] + (at % 1) * (curve[Math.ceil(at)] - curve[Math.floor(at)]);
}

/**
 * A LiveNote of looper/rendering/request.py, or null for a rest.
 * @param {Line[]} lines in order
 * @param {number} time
 */
export function noteAt(lines, time) {
  const line = lines.findLast(({ origin }) => origin <= time) ?? lines[0];
  if (!line) return null;
  const [at, around] = [(time - line.origin) * line.cps, AROUND_S * line.cps];
  const note =
    line.notes.find(({ begin, end }) => begin <= at && at < end) ??
    line.notes.find(({ begin, end }) => begin - around <= at && at < end + around);
  if (!note) return null;
  const [from, to] = [Math.max(note.begin, 0), Math.min(note.end, 1)];
  const share = clamp((at - from) / Math.max(to - from, 1e-9), 0, 1);
  /** @param {Record<string, number | number[] | undefined>} curves */
  const values = (curves) =>
    Object.fromEntries(
      Object.entries(curves).map(([name, curve]) => [name, curve && valueAt(curve, share)]),
    );
  const { pitch, scale, controls, blend } = note;
  return { pitch, scale, controls: values(controls), blend: values(blend) };
}

/**
 * A Carrier of looper/server/live_messages.py, but for its samples.
 * @param {Step[]} steps in order
 * @param {number} time
 */
export function mouthAt(steps, time) {
  const step = steps.findLast((each) => each.time <= time) ?? steps[0];
  if (!step?.playhead) return step?.note && { note: step.note };
  const { take, position, turnsPerS } = step.playhead;
  return { note: step.note, take, position: modulo(position + (time - step.time) * turnsPerS, 1) };
}
