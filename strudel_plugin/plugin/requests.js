// A lane's notes in one cycle, as the requests of looper/rendering/request.py.

import { BLENDED, PLAIN, VOICE_WIDE } from './controls.js';
import { curveOf, pointsOf } from './curves.js';
import { MAX_CYCLES, MAX_NOTES } from './limits.js';
import { clamp, EPSILON, modulo, round } from './numbers.js';
import { midiOf, pitchClassesOf } from './pitch.js';
import { isSignal } from './reading.js';
import { pitchEnvelope, positionAt, rateOf, semitonesOf, wrapsBetween } from './sampler.js';
import { logOnce, strudel } from './strudel.js';

/**
 * @typedef {import('./notes.js').Note} Note
 * @typedef {import('./phrases.js').Fragment} Fragment
 * @typedef {import('../net/room.js').Arrangement} Arrangement
 * @typedef {{id: string, length_cycles: number}} TakeRef
 * @typedef {{begin: number, end: number, pitch?: number, position?: number, rate?: number, [field: string]: any}} SungNote
 * @typedef {{take: TakeRef, cycle: number, cps: number, notes: SungNote[], [field: string]: any}} Request
 */

const BLENDS = Object.fromEntries(
  Object.entries(BLENDED).map(([name, field]) => [`${name}Blend`, field]),
);

/** @type {(value: import('./strudel.js').Value, name: string) => number} */
function numberOf(value, name) {
  if (value[name] != null && !Number.isFinite(Number(value[name]))) {
    throw new Error(`${name} takes a number, and was given "${value[name]}"`);
  }
  return Number(value[name] ?? NaN);
}

/** Where a phrase steps to another pitch. A signal bends the pitch instead. @param {Fragment[]} fragments */
function pitchSteps(fragments) {
  const steps = fragments.slice(1).filter(({ hap }, i) => {
    const bends = hap.context.flows || isSignal(hap, 'note') || isSignal(hap, 'freq');
    return !bends && !Object.is(midiOf(hap.value), midiOf(fragments[i].hap.value));
  });
  return steps.map(({ begin }) => begin);
}

/**
 * @param {Note} note
 * @param {Fragment[]} fragments
 * @param {number} cycle
 * @param {Arrangement} loop
 * @param {number} cps
 * @returns {SungNote[]} one for each pitch
 */
function sungNotes(note, fragments, cycle, loop, cps) {
  numberOf(note.value, 'speed');
  /** @param {string} name */
  const control = (name) => pointsOf(fragments, [name], (value) => numberOf(value, name));
  const pitches = pointsOf(fragments, ['note', 'freq'], midiOf);
  const bends = [
    pointsOf(fragments, ['semitones'], (value) => numberOf(value, 'semitones') || 0),
    [{ at: 0, value: semitonesOf(note.value), smooth: false }],
    pitchEnvelope(note.value, (note.hold - note.begin) / cps).map((point) => ({
      ...point,
      at: note.begin + point.at * cps,
    })),
  ].filter((points) => points.length);

  const wraps = wrapsBetween(note, cycle - 1, cycle + 2, loop, cps);
  const steps = [...pitchSteps(fragments), ...wraps]
    .filter((at) => at > note.begin && at < note.end - 2 * EPSILON)
    .sort((a, b) => a - b)
    .filter((at, i, all) => !i || at > all[i - 1] + 2 * EPSILON);

  return [note.begin, ...steps].map((begin, i) => {
    const end = steps[i] ?? note.end;
    const [from, to] = [begin, end].map((at) => clamp(clamp(at, cycle, cycle + 1), begin, end));
    const { value } = (fragments.findLast((part) => part.begin <= begin) ?? fragments[0]).hap;
    const pitch = midiOf(value);
    const inside = pitches.filter(({ at }) => at >= begin && (at < end || !steps[i]));
    const bend = inside.map((point) => ({ ...point, value: point.value - pitch || 0 }));
    /** @param {Record<string, string>} fields */
    const curves = (fields) =>
      Object.fromEntries(
        Object.entries(fields)
          .filter(([name]) => fragments.some(({ hap }) => hap.value[name] != null))
          .map(([name, field]) => [field, curveOf([control(name)], from, to)]),
      );
    const position = positionAt(note, begin, loop, cps);
    return {
      begin: round(begin - cycle, 6),
      end: round(Math.min(end - cycle, MAX_CYCLES), 6),
      pitch: Number.isNaN(pitch) ? undefined : round(pitch, 3),
      position: position && round(position, 7),
      rate: round(rateOf(note.value, loop, cps), 6),
      syllable: value.syllable == null ? undefined : Math.floor(numberOf(value, 'syllable')),
      sing: value.sing,
      scale: value.snap == null ? undefined : pitchClassesOf(value.snap),
      controls: {
        ...curves(BLENDED),
        ...curves(PLAIN),
        transpose: curveOf(bend.length ? [...bends, bend] : bends, from, to) || undefined,
      },
      blend: curves(BLENDS),
    };
  });
}

/**
 * One request for each layer of a loop.
 * @param {Arrangement} loop
 * @param {number} cycle
 * @param {number} cps
 * @param {SungNote[]} notes
 * @param {Record<string, any>} [fields]
 * @returns {Request[]}
 */
export function layerRequests(loop, cycle, cps, notes, fields = {}) {
  // The cycle is reduced as far as every take allows, so that each pass asks for the same thing.
  const period = Object.values(fields).reduce(
    (length, field) => length.lcm(field?.length_cycles ?? length),
    strudel.Fraction?.(loop.cycles) ?? loop.cycles,
  );
  return loop.layers.map(({ take }) => ({
    take: { id: take, length_cycles: loop.cycles },
    cycle: modulo(cycle - loop.offset, Number(period)),
    cps,
    notes,
    ...fields,
  }));
}

/**
 * @param {Note[]} lane its notes in and around the cycle
 * @param {(note: Note) => Fragment[]} fragmentsOf
 * @param {number} cycle
 * @param {number} cps
 * @param {import('../net/room.js').Room} room
 */
export function laneRequests(lane, fragmentsOf, cycle, cps, room) {
  const [{ sound, value }] = lane;
  const loop = room.arrangementAt(sound, cycle);
  if (!loop) return [];
  /** @param {string} name */
  const takeOf = (name) => {
    const other = room.arrangementAt(String(name).toLowerCase(), cycle);
    if (other) return { id: other.layers[0].take, length_cycles: other.cycles };
    logOnce(`there is no loop "${name}" to borrow from yet`, 'warning');
  };
  const fields = Object.entries(VOICE_WIDE)
    .filter(([name]) => value[name] != null)
    .map(([name, { field, from }]) => [field, from(value[name], takeOf)]);

  const sung = lane.flatMap((note) => {
    try {
      return sungNotes(note, fragmentsOf(note), cycle, loop, cps);
    } catch (error) {
      logOnce(`${sound}: ${/** @type {Error} */ (error).message}`, 'error');
      return [];
    }
  });
  // Of the notes outside the cycle, only the nearest on each side matter.
  const notes = sung.filter((_, i) => !(sung[i + 1]?.end <= 0 || sung[i - 1]?.begin >= 1));
  if (notes.length > MAX_NOTES) {
    logOnce(`${sound}: a voice sings at most ${MAX_NOTES - 2} notes in a cycle`, 'error');
    return [];
  }
  return layerRequests(loop, cycle, cps, notes, Object.fromEntries(fields));
}
