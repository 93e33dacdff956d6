// A control over time, and its evenly spaced form in a request.

import { round } from './numbers.js';
import { CURVE_STEPS } from './phrases.js';
import { isSignal } from './reading.js';

// Steps need more points than signals do, to fall on their beat.
const STEPPED_POINTS = 256;

/** @typedef {{at: number, value: number, smooth: boolean}} Point */

/**
 * @param {import('./phrases.js').Fragment[]} fragments
 * @param {string[]} names the controls that `valueOf` reads
 * @param {(value: import('./strudel.js').Value) => number} valueOf
 * @returns {Point[]}
 */
export function pointsOf(fragments, names, valueOf) {
  const points = fragments.map(({ begin, hap }) => ({
    at: begin,
    value: valueOf(hap.value),
    smooth: hap.context.flows || names.some((name) => isSignal(hap, name)),
  }));
  // A signal was sampled at the start of each fragment, so its last stretch has no end yet.
  const [before, last] = points.slice(-2);
  if (last?.smooth) {
    const { end } = fragments[fragments.length - 1];
    const stretch = Math.min((end - last.at) / (last.at - before.at), 1);
    points.push({ ...last, at: end, value: last.value + (last.value - before.value) * stretch });
  }
  return points;
}

/** @type {(points: Point[], at: number) => number} */
export function valueAt(points, at) {
  const index = points.findLastIndex((point) => point.at <= at);
  const [from, to] = [points[Math.max(index, 0)], points[index + 1]];
  if (index < 0 || !to || !from.smooth) return from.value;
  return from.value + ((to.value - from.value) * (at - from.at)) / (to.at - from.at);
}

/**
 * The sum of some controls from `from` to `to`: one number if it stands still. It is rounded, so
 * that a pattern that repeats gives a request that repeats.
 * @param {Point[][]} terms
 * @param {number} from
 * @param {number} to
 */
export function curveOf(terms, from, to) {
  const moving = terms.filter((points) => points.some(({ value }) => value !== points[0].value));
  const stepped = moving.some((points) => points.some(({ smooth }) => !smooth));
  const density = stepped ? STEPPED_POINTS : CURVE_STEPS;
  const steps = moving.length && to > from ? Math.ceil((to - from) * density - 1e-6) : 0;
  const values = Array.from({ length: steps + 1 }, (_, step) => {
    // Just inside the ends, which belong to the neighbours too.
    const at = from + 1e-9 + (steps && ((to - from - 2e-9) * step) / steps);
    return round(
      terms.reduce((sum, points) => sum + valueAt(points, at), 0),
      3,
    );
  });
  return values.every((value) => Object.is(value, values[0])) ? values[0] : values;
}
