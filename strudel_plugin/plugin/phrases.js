// One cycle of a pattern, as unbroken stretches of one voice.

import { same } from './numbers.js';
import { cutUp, read } from './reading.js';
import { strudel } from './strudel.js';

/** How often in a cycle a signal is sampled. */
export const CURVE_STEPS = 64;

/**
 * @typedef {import('./strudel.js').Hap} Hap
 * @typedef {{begin: number, end: number, hap: Hap}} Fragment
 * @typedef {object} Phrase Adjacent fragments of one event. A rest ends it, and a chord is several.
 * @property {string} id the same for any number of steps
 * @property {string} event the same for all phrases of an event, in any cycle
 * @property {string} sound
 * @property {number} begin
 * @property {number} end
 * @property {Fragment[]} fragments
 * @typedef {{group: unknown, at: number}} Cut
 */

/**
 * @param {import('./strudel.js').Pattern} pattern
 * @param {number} cycle
 * @param {number} cps
 * @param {number} steps 1 finds the phrases, and CURVE_STEPS their curves as well
 * @param {(value: unknown) => string | undefined} soundOf the loop that an event plays
 * @returns {{phrases: Phrase[], cuts: Cut[]}}
 */
export function readCycle(pattern, cycle, cps, steps, soundOf) {
  const span = new strudel.TimeSpan(cycle, cycle + 1);
  /** @type {(span: any, steps: number) => Hap[]} */
  const query = ({ begin, end }, steps) =>
    read({ steps }, () => pattern.queryArc(begin, end, { _cps: cps }));
  /** @param {Hap} hap */
  const isOurs = (hap) => soundOf(hap.value) && !hap.context.dominantTrigger;

  const all = query(span, steps);
  const ours = all.filter(isOurs);
  // In `note(sine).s("take")` the signal gives the structure, so there is no event to cut up.
  let flowing = ours.filter((hap) => !hap.whole);
  if (flowing.length && steps > 1) {
    const sampled = cutUp(span, steps).flatMap((step) => query(step, 1));
    flowing = sampled.filter((hap) => !hap.whole && isOurs(hap));
  }
  const events = [
    ...ours.filter((hap) => hap.whole),
    ...flowing.map(
      ({ part, value, context }) => new strudel.Hap(span, part, value, { ...context, flows: true }),
    ),
  ];
  const cuts = all
    .filter((hap) => hap.value?.cut !== undefined && hap.hasOnset())
    .map((hap) => ({ group: hap.value.cut, at: Number(hap.whole.begin) }));
  return { phrases: chain(events, soundOf), cuts };
}

/** @type {(haps: Hap[], soundOf: (value: unknown) => string | undefined) => Phrase[]} */
function chain(haps, soundOf) {
  const fragments = haps
    .map((hap) => ({ begin: Number(hap.part.begin), end: Number(hap.part.end), hap }))
    .filter(({ begin, end }) => end > begin)
    .sort((a, b) => a.begin - b.begin);
  /** @type {Map<string, Phrase[]>} */
  const byEvent = new Map();
  for (const fragment of fragments) {
    const { begin, end, hap } = fragment;
    const sound = /** @type {string} */ (soundOf(hap.value));
    const event = `${sound} ${Number(hap.whole.begin)} ${Number(hap.whole.end)}`;
    const phrases = byEvent.get(event) ?? [];
    byEvent.set(event, phrases);
    const phrase = phrases.find((open) => same(open.end, begin));
    if (phrase) {
      phrase.fragments.push(fragment);
      phrase.end = end;
    } else {
      const id = `${event} ${begin} ${phrases.length}`;
      phrases.push({ id, event, sound, begin, end, fragments: [fragment] });
    }
  }
  return [...byEvent.values()].flat().sort((a, b) => a.begin - b.begin);
}
