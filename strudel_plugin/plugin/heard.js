// What is sounding at a moment, for drawing.

import { modulo } from './numbers.js';

/**
 * @typedef {object} Heard
 * @property {string} name
 * @property {number | null} position in the loop, from 0 to 1; null while a syllable is picked
 * @property {number | undefined} syllable its number, not yet taken modulo how many there are
 * @property {Record<string, number>} frame the tracks as rendered, overrides included
 * @property {Float32Array} diameters
 */

/**
 * @param {Iterable<import('./voice.js').Voice>} voices
 * @param {number} time in the context
 * @returns {Heard[]}
 */
export function heardAt(voices, time) {
  return [...voices].flatMap((voice) =>
    [...voice.slices.values()].flatMap(({ cue: { render, origin, from, to } }) => {
      if (!render.tracks || time < from || time >= to) return [];
      const { take, cycle, cps, notes } = render.order.request;
      const seconds = time - origin;
      const at = seconds * cps;
      const note = notes.find(({ end }) => end > at) ?? notes.at(-1);
      if (!note) return [];
      const start = note.position ?? (cycle + note.begin) / take.length_cycles;
      const moved = ((at - note.begin) * (note.rate ?? 1)) / take.length_cycles;
      return {
        name: voice.note.sound,
        position: note.syllable === undefined ? modulo(start + moved, 1) : null,
        syllable: note.syllable,
        frame: render.tracks.at(seconds),
        diameters: render.tracks.diametersAt(seconds),
      };
    }),
  );
}
