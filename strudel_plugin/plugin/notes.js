// A cycle's phrases as notes, each in a lane: a voice that sings one note at a time.

import { VOICE_WIDE } from './controls.js';
import { MAX_LEAD_S } from './limits.js';
import { EPSILON, same } from './numbers.js';
import { endsOf } from './sampler.js';
import { logOnce } from './strudel.js';

const MOST_LANES = 32;

/**
 * Times are in cycles. A note that crosses a bar line has an object on each side, with one id.
 * @typedef {object} Note
 * @property {string} id
 * @property {string} sound
 * @property {import('./strudel.js').Value} value the controls at its start, which the effects get
 * @property {import('./phrases.js').Phrase} phrase its latest fragments
 * @property {number} onset of its event
 * @property {number} length of its event
 * @property {number} gateEnd where the pattern lets go of it
 * @property {number} opens where it is first heard: before `begin` if it is sung after a rest
 * @property {number} begin
 * @property {number} hold where its release begins
 * @property {number} end
 * @property {string} lane
 * @property {boolean} joined whether it opens just as the note before it ends
 */

/** @type {(phrase: import('./phrases.js').Phrase, cycle: number) => number} */
function gateEndOf({ fragments, end }, cycle) {
  const { hap } = fragments[0];
  const stopsShort = end < Math.min(hap.whole.end, cycle + 1) - EPSILON;
  return Math.min(hap.endClipped, stopsShort ? end : Infinity);
}

/** @param {Note} note */
const laneKind = ({ sound, value }) =>
  JSON.stringify([sound, ...Object.keys(VOICE_WIDE).map((name) => value[name])]);

/** @param {Note} note */
const shapeOf = ({ value }) => Object.keys(value).join();

/**
 * Prefer the lane that the note goes on from, so that a line keeps its voice and can glide.
 * @type {(note: Note, lanes: Map<string, Note>) => string}
 */
function chooseLane(note, lanes) {
  const kind = laneKind(note);
  const free = [...lanes.values()].filter(
    (last) => last.lane.startsWith(kind) && last.end < note.begin + EPSILON,
  );
  const alike = free.filter((last) => shapeOf(last) === shapeOf(note));
  const before = [...alike, ...free].find((last) => same(last.end, note.begin)) ?? alike[0];
  let number = 0;
  while (lanes.has(kind + number)) number++;
  return (before ?? free[0])?.lane ?? kind + number;
}

/**
 * @param {ReturnType<typeof import('./phrases.js').readCycle>} found
 * @param {Note[]} previous the notes of the cycle before
 * @param {number} cycle
 * @param {number} cps
 * @param {import('../net/room.js').Room} room
 * @returns {Note[]} in order within each lane
 */
export function notesOf({ phrases, cuts }, previous, cycle, cps, room) {
  /** @type {(note: Omit<Note, 'hold' | 'end'>) => Note} */
  const withEnds = (note) => {
    const { hold, end } = endsOf(note, room.arrangementAt(note.sound, cycle), cps);
    const later = cuts.filter(({ group, at }) => group === note.value.cut && at > note.begin);
    return { ...note, hold, end: Math.min(end, ...later.map(({ at }) => at)) };
  };

  const unclaimed = new Set(phrases);
  /** @type {Map<string, Note>} */
  const lanes = new Map();
  /** @type {Note[]} */
  const notes = [];
  for (const old of previous) {
    const reaches = same(old.phrase.end, cycle);
    const phrase = [...unclaimed].find(
      ({ event, begin }) => reaches && event === old.phrase.event && same(begin, cycle),
    );
    if (phrase) unclaimed.delete(phrase);
    let note = old;
    if (old.end > cycle + EPSILON) {
      const rests = !phrase && reaches && old.onset + old.length > cycle + EPSILON;
      const gateEnd = phrase ? gateEndOf(phrase, cycle) : rests ? cycle : old.gateEnd;
      note = withEnds({ ...old, phrase: phrase ?? old.phrase, gateEnd });
      if (note.end > cycle + EPSILON) notes.push(note);
    }
    lanes.set(note.lane, note);
  }

  for (const phrase of unclaimed) {
    const { id, sound, begin, fragments } = phrase;
    const { value, whole } = fragments[0].hap;
    if (value.speed === 0) continue;
    const note = withEnds({
      ...{ id, sound, value, phrase, begin, opens: begin, lane: '', joined: false },
      onset: Number(whole.begin),
      length: Number(whole.duration),
      gateEnd: gateEndOf(phrase, cycle),
    });
    if (!(note.end > begin + 2 * EPSILON)) continue;
    note.lane = chooseLane(note, lanes);
    const lastEnd = lanes.get(note.lane)?.end ?? -Infinity;
    if (value.sing) note.opens = Math.max(begin - MAX_LEAD_S * cps, lastEnd);
    note.joined = same(note.opens, lastEnd);
    if ([...lanes.values()].filter((last) => last.end > begin + EPSILON).length >= MOST_LANES) {
      logOnce(`more than ${MOST_LANES} voices at once; the rest are left out`, 'warning');
      continue;
    }
    lanes.set(note.lane, note);
    notes.push(note);
  }
  return notes;
}
