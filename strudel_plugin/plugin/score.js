// The pattern, read ahead: for each cycle, its notes and what has to be rendered for them.

import { notesOf } from './notes.js';
import { EPSILON } from './numbers.js';
import { CURVE_STEPS, readCycle } from './phrases.js';
import { orderOf } from './renders.js';
import { laneRequests } from './requests.js';

/**
 * @typedef {import('./notes.js').Note} Note
 * @typedef {import('./phrases.js').Phrase} Phrase
 * @typedef {{note: Note, orders: import('./renders.js').Order[]}} Part a note, with a render per layer
 * @typedef {object} Sheet
 * @property {string} summary changes when the cycle's events do
 * @property {Note[]} notes
 * @property {Map<string, Phrase>} [curves] by id, with their signals sampled
 * @property {Map<string, Part>} [parts] by the id of the note
 */

/** @param {ReturnType<typeof readCycle>} found */
const summarise = ({ phrases, cuts }) =>
  JSON.stringify(
    [cuts, phrases.map(({ id, fragments }) => [id, fragments.map((f) => [f.end, f.hap.value])])],
    (_, value) => (typeof value === 'bigint' ? String(value) : value),
  );

/** @param {Note} note */
const hasSignal = ({ phrase }) =>
  phrase.fragments.some(({ hap: { context } }) =>
    Object.keys(context).some((key) => /^(signal:|flows$)/.test(key) && context[key]),
  );

export class Score {
  /** @type {Map<number, Sheet>} */
  #sheets = new Map();
  /** @type {import('./strudel.js').Pattern} */
  #pattern;
  #cps = 0;
  /** @type {unknown} */
  #loops;
  #room;
  #soundOf;

  /**
   * @param {import('../net/room.js').Room} room
   * @param {(value: unknown) => string | undefined} soundOf
   */
  constructor(room, soundOf) {
    this.#room = room;
    this.#soundOf = soundOf;
  }

  clear() {
    this.#sheets.clear();
  }

  /**
   * Make `parts` right from the cycle `first` to `last`. Earlier cycles stay as they were played.
   * @param {import('./strudel.js').Pattern} pattern
   * @param {number} cps
   * @param {number} first
   * @param {number} last
   * @param {number} doubted cycles up to this one are queried again, as a slider may have moved
   */
  update(pattern, cps, first, last, doubted) {
    let stale = pattern !== this.#pattern || cps !== this.#cps || this.#room.loops !== this.#loops;
    [this.#pattern, this.#cps, this.#loops] = [pattern, cps, this.#room.loops];
    for (const cycle of this.#sheets.keys()) {
      if (cycle < first - 2 || cycle > last + 1) this.#sheets.delete(cycle);
    }
    for (let cycle = first; cycle <= last + 1; cycle++) {
      const sheet = this.#sheets.get(cycle);
      if (sheet && !stale && cycle > doubted) continue;
      const found = readCycle(pattern, cycle, cps, 1, this.#soundOf);
      const summary = summarise(found);
      if (!stale && summary === sheet?.summary) continue;
      stale = true;
      const before = this.#sheets.get(cycle - 1);
      if (cycle > first) delete before?.parts;
      const notes = notesOf(found, before?.notes ?? [], cycle, cps, this.#room);
      this.#sheets.set(cycle, { summary, notes });
    }
  }

  /** @param {string} sound */
  uses(sound) {
    return [...this.#sheets.values()].some(({ notes }) => notes.some((n) => n.sound === sound));
  }

  /** The notes that are heard in a cycle. @param {number} cycle */
  parts(cycle) {
    const sheet = /** @type {Sheet} */ (this.#sheets.get(cycle));
    return (sheet.parts ??= this.#arrange(cycle, sheet));
  }

  /**
   * @param {number} cycle
   * @param {Sheet} sheet
   */
  #arrange(cycle, sheet) {
    const ids = new Set(sheet.notes.map(({ id }) => id));
    const [before, after] = [cycle - 1, cycle + 1].map((other) =>
      (this.#sheets.get(other)?.notes ?? []).filter(({ id }) => !ids.has(id)),
    );
    if (!sheet.curves && sheet.notes.some(hasSignal)) {
      const { phrases } = readCycle(this.#pattern, cycle, this.#cps, CURVE_STEPS, this.#soundOf);
      sheet.curves = new Map(phrases.map((phrase) => [phrase.id, phrase]));
    }
    const earlier = this.#sheets.get(cycle - 1)?.curves;
    /** @param {Note} note */
    const fragmentsOf = ({ phrase }) =>
      (sheet.curves?.get(phrase.id) ?? earlier?.get(phrase.id) ?? phrase).fragments;

    /** @type {Map<string, Part>} */
    const parts = new Map();
    const heard = [...sheet.notes, ...after.filter(({ opens }) => opens < cycle + 1 - EPSILON)];
    for (const lane of new Set(heard.map((note) => note.lane))) {
      /** @param {Note[]} notes */
      const own = (notes) => notes.filter((note) => note.lane === lane);
      const notes = [...own(before).slice(-1), ...own(sheet.notes), ...own(after).slice(0, 1)];
      const requests = laneRequests(notes, fragmentsOf, cycle, this.#cps, this.#room);
      const orders = requests.map((request) => orderOf(request, lane));
      for (const note of own(heard)) parts.set(note.id, { note, orders });
    }
    return parts;
  }
}
