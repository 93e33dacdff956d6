// Strudel's ways to name a pitch or a scale, as MIDI numbers.

import { modulo } from './numbers.js';
import { strudel } from './strudel.js';

/** NaN for an event that keeps the take's own melody. @param {import('./strudel.js').Value} value */
export function midiOf({ note, freq }) {
  if ((note ?? freq) == null) return NaN;
  let midi = note;
  if (freq != null) midi = 69 + 12 * Math.log2(freq / 440);
  else if (typeof note === 'string') midi = strudel.noteToMidi(note);
  if (!(midi >= -128 && midi <= 256)) throw new Error(`cannot sing the pitch ${freq ?? note}`);
  return /** @type {number} */ (midi);
}

/** @type {Map<string, number[]>} */
const scales = new Map();

/**
 * The pitch classes of anything that Strudel's `scale` takes, such as ['C', 'minor'].
 * @param {string | string[]} scale
 */
export function pitchClassesOf(scale) {
  const name = [scale].flat().join(':').replaceAll(' ', ':');
  let classes = scales.get(name);
  if (!classes) {
    const steps = strudel.n(strudel.run(12)).scale(strudel.pure(name.split(':')));
    /** @type {number[]} */
    const pitches = steps.firstCycleValues.map(midiOf).filter(Number.isFinite);
    classes = [...new Set(pitches.map((midi) => modulo(midi, 12)))];
    scales.set(name, classes);
  }
  if (!classes.length) throw new Error(`cannot snap to "${name}"; give a scale such as "C:minor"`);
  return classes;
}
