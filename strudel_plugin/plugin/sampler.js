// What the stock sampler's vocabulary means for a loop: where in the take a note is, and how long.

import { MAX_RATE } from './limits.js';
import { clamp, modulo, same } from './numbers.js';
import { strudel } from './strudel.js';

// Strudel's shortest release. The fade at the end of every note covers it.
const SHORTEST_RELEASE_S = 0.01;

/**
 * @typedef {import('./strudel.js').Value} Value
 * @typedef {import('../net/room.js').Arrangement} Arrangement
 */

/** `chop`, `slice`, `striate` and `scrub` all come down to `begin` and `end`. @param {Value} value */
const isSlice = (value) => value.syllable == null && (value.begin ?? value.end) != null;

/**
 * How fast the take moves, against the loop's own pace.
 * @type {(value: Value, loop: Arrangement, cps: number) => number}
 */
export function rateOf({ speed = 1, unit }, { cycles }, cps) {
  // `loopAt`, `fit` and `splice` give the speed in whole takes per second.
  return clamp(unit === 'c' ? (speed * cycles) / cps : speed, -MAX_RATE, MAX_RATE);
}

/** `speed` changes the pitch, as for a sample. Fitting a take to a length does not. @param {Value} value */
export const semitonesOf = ({ speed = 1, unit }) =>
  unit === 'c' ? 0 : 12 * Math.log2(Math.abs(speed));

/**
 * Where the take is at `cycle`, from 0 to 1. Undefined is where the clock has brought the loop.
 * @param {{value: Value, onset: number, length: number}} note
 * @param {number} cycle
 * @param {Arrangement} loop
 * @param {number} cps
 */
export function positionAt({ value, onset, length }, cycle, loop, cps) {
  const rate = rateOf(value, loop, cps);
  const fitted = value.unit === 'c' && same(Math.abs(rate) * length, loop.cycles);
  if (!isSlice(value) && !fitted) {
    return rate === 1 ? undefined : modulo(((cycle - loop.offset) * rate) / loop.cycles, 1);
  }
  // As in the sampler, a negative speed reverses the take first, and `begin` counts from there.
  let travelled = (value.begin ?? 0) + ((cycle - onset) * Math.abs(rate)) / loop.cycles;
  const { loopBegin = 0, loopEnd = 1 } = value;
  if (value.loop && loopEnd > loopBegin && travelled > loopEnd - 1e-9) {
    travelled = loopBegin + modulo(travelled - loopBegin + 1e-9, loopEnd - loopBegin);
  }
  return modulo(Math.sign(rate) * travelled, 1);
}

/**
 * The cycles between `from` and `to` at which a slice with `loop` goes back to `loopBegin`.
 * @type {(note: {value: Value, onset: number}, from: number, to: number, loop: Arrangement, cps: number) => number[]}
 */
export function wrapsBetween({ value, onset }, from, to, loop, cps) {
  const { begin = 0, loopBegin = 0, loopEnd = 1 } = value;
  if (!isSlice(value) || !value.loop || loopEnd <= loopBegin) return [];
  const wholeTake = loop.cycles / Math.abs(rateOf(value, loop, cps));
  const first = onset + (loopEnd - begin) * wholeTake;
  const period = (loopEnd - loopBegin) * wholeTake;
  const wraps = [];
  for (let i = Math.max(0, Math.floor((from - first) / period) + 1); wraps.length < 128; i++) {
    if (first + i * period >= to) break;
    wraps.push(first + i * period);
  }
  return wraps;
}

/**
 * When a note's release begins, and when it falls silent.
 * @param {{value: Value, onset: number, gateEnd: number}} note
 * @param {Arrangement | null} loop
 * @param {number} cps
 */
export function endsOf({ value, onset, gateEnd }, loop, cps) {
  const release = value.release > SHORTEST_RELEASE_S ? value.release * cps : 0;
  if (!loop || !isSlice(value) || value.loop) return { hold: gateEnd, end: gateEnd + release };
  const { begin = 0, end = 1 } = value;
  const wholeTake = loop.cycles / Math.abs(rateOf(value, loop, cps));
  // A slice plays to its own end, however long its event, unless `clip` or `release` is set.
  const hold = (value.clip ?? value.release) == null ? onset + (end - begin) * wholeTake : gateEnd;
  return { hold, end: Math.min(hold + release, onset + (1 - begin) * wholeTake) };
}

/**
 * The pitch envelope, as Strudel would schedule it: semitones against seconds from the onset.
 * @param {Value} value
 * @param {number} holdSeconds
 */
export function pitchEnvelope(value, holdSeconds) {
  /** @type {{at: number, value: number, smooth: boolean}[]} */
  const points = [];
  /** @type {(cents: number, at: number) => void} */
  const add = (cents, at) => void points.push({ at, value: cents / 100, smooth: true });
  const param = {
    setValueAtTime: add,
    linearRampToValueAtTime: add,
    exponentialRampToValueAtTime: add,
  };
  strudel.getPitchEnvelope(param, value, 0, holdSeconds);
  return points;
}
