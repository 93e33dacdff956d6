// Strudel samples a signal once per event, and gives an event only its first note. While the plugin
// reads a pattern, the controls that were passed to `readClosely` give it more than that.

import { strudel } from './strudel.js';

/**
 * @typedef {import('./strudel.js').Pattern} Pattern
 * @typedef {import('./strudel.js').Hap} Hap
 * @typedef {object} Reading
 * @property {number} steps signals are sampled this many times a cycle; 0 is Strudel's own way
 * @property {boolean} notesLead each note is an event, even where it was set after the sound
 */

/** Queries are synchronous, so this is set for the length of one. @type {Reading} */
let reading = { steps: 0, notesLead: false };

/**
 * @template T
 * @param {Partial<Reading>} how
 * @param {() => T} query
 */
export function read(how, query) {
  const outer = reading;
  reading = { ...outer, ...how };
  try {
    return query();
  } finally {
    reading = outer;
  }
}

/** Whether a hap's control came from a signal. @type {(hap: Hap, name: string) => boolean} */
export const isSignal = (hap, name) => hap.context[`signal:${name}`] === true;

/** A span, cut at every multiple of 1 / steps. @type {(span: any, steps: number) => any[]} */
export function cutUp(span, steps) {
  const spans = [];
  let { begin } = span;
  for (let step = Math.floor(begin * steps + 1e-9) + 1; step < span.end * steps - 1e-9; step++) {
    const end = strudel.Fraction(step).div(steps);
    spans.push(new strudel.TimeSpan(begin, end));
    begin = end;
  }
  return spans.length ? [...spans, new strudel.TimeSpan(begin, span.end)] : [span];
}

/** The event that `hap` becomes when `leader` gives it a rhythm. @type {(hap: Hap, leader: Hap) => any} */
function ledWhole({ whole, value }, leader) {
  if (!whole || !leader.whole) return whole ?? leader.whole;
  const plain = whole.duration.equals(1) && (value.note ?? value.freq ?? value.syllable) == null;
  if (plain) return leader.whole;
  return leader.whole.duration.lt(whole.duration) ? whole.intersection(leader.whole) : whole;
}

/**
 * Like `pattern.set(values)`, but each fragment has the values of its own moment.
 * @param {Pattern} pattern
 * @param {string} name
 * @param {Pattern} values
 * @param {boolean} leads whether the values give the rhythm
 * @param {any} state
 * @returns {Hap[]}
 */
export function setClosely(pattern, name, values, leads, state) {
  /** @type {(span: any) => Hap[]} */
  const valuesIn = (span) => values.query(state.setSpan(span));
  /** @type {(found: Hap) => Hap[]} */
  const sample = (found) => {
    const spans = found.whole || reading.steps <= 1 ? [] : cutUp(found.part, reading.steps);
    return spans.length > 1 ? spans.flatMap(valuesIn) : [found];
  };
  return pattern.query(state).flatMap((/** @type {Hap} */ hap) =>
    valuesIn(hap.part)
      .flatMap(sample)
      .map((found) => {
        const context = { ...found.combineContext(hap), [`signal:${name}`]: !found.whole };
        const whole = leads ? ledWhole(hap, found) : hap.whole;
        const own = typeof hap.value === 'object' ? hap.value : { value: hap.value };
        return new strudel.Hap(whole, found.part, { ...own, ...found.value }, context);
      }),
  );
}

/**
 * Whether a signal is like `rand` or `choose`, with no curve to follow: a thousandth of a cycle on,
 * it is often somewhere else entirely.
 * @param {Pattern} signal
 */
function isNoise(signal) {
  /** @type {(at: number) => Hap | undefined} */
  const probe = (at) => signal.queryArc(at / 1024, (at + 1) / 1024)[0];
  if (probe(0)?.whole) return false;
  const pairs = Array.from({ length: 32 }, (_, i) => [probe(101 * i), probe(101 * i + 1)])
    .filter((pair) => pair.every((hap) => hap && !hap.whole))
    .map((pair) => pair.map((hap) => hap.value));
  const span = Math.max(...pairs.flat()) - Math.min(...pairs.flat());
  const leaps = pairs.filter(([a, b]) => a !== b && !(Math.abs(a - b) < 0.15 * span));
  return leaps.length >= 6;
}

/**
 * Have a control's method follow `reading`. For Strudel's own queries it is unchanged.
 * @param {string} name
 */
export function readClosely(name) {
  const stock = strudel.Pattern.prototype[name];
  const isPitch = name === 'note' || name === 'freq';
  strudel.Pattern.prototype[name] = function (/** @type {unknown} */ value) {
    const plain = stock.call(this, value);
    if (value === undefined) return plain;
    const bare = strudel.reify(value);
    const values = stock.call(bare);
    /** @type {boolean | undefined} */
    let noise;
    return new strudel.Pattern((/** @type {any} */ state) => {
      const leads = isPitch && reading.notesLead;
      if ((!reading.steps && !leads) || (noise ??= isNoise(bare))) return plain.query(state);
      return setClosely(this, name, values, leads, state);
    }, plain._steps);
  };
}
