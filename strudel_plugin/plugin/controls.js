// The controls that the plugin adds to Strudel, and their names in a request.

import { readClosely, setClosely } from './reading.js';
import { strudel } from './strudel.js';

/** Each takes a second argument: how much of it is heard, against the take's own track. */
export const BLENDED = {
  voiceness: 'voiceness',
  tenseness: 'tenseness',
  breath: 'breath',
  lips: 'lips',
  tongue: 'tongue',
  tongueHeight: 'tongue_height',
  tip: 'tip',
  tipHeight: 'tip_height',
  nasal: 'nasal',
  formant: 'formant',
};

export const PLAIN = {
  glide: 'glide',
  wobble: 'wobble',
  vib: 'vib',
  vibmod: 'vibmod',
  snapBlend: 'snap',
};

/**
 * Controls that hold for a whole voice. Each gives one field of the request.
 * @type {Record<string, {field: string, from: (setting: any, takeOf: (loop: string) => object | undefined) => unknown}>}
 */
export const VOICE_WIDE = {
  pitchFrom: { field: 'pitch_from', from: (loop, takeOf) => takeOf(loop) },
  rhythmFrom: { field: 'rhythm_from', from: (loop, takeOf) => takeOf(loop) },
  intone: { field: 'intonation', from: (sentence) => sentence },
};

const STOCK = ['note', 'freq', 'vib', 'vibmod'];

/** @param {string} name */
function addControl(name) {
  Object.assign(strudel, strudel.registerControl(name));
  readClosely(name);
}

/** @param {string} name */
function addBlendedControl(name) {
  addControl(name);
  addControl(`${name}Blend`);
  const { prototype } = strudel.Pattern;
  /** @type {(set: Function) => (this: unknown, value: unknown, amount?: unknown) => unknown} */
  const withAmount = (set) =>
    function (value, amount) {
      const pattern = set.call(this, value);
      return amount === undefined ? pattern : pattern[`${name}Blend`](amount);
    };
  prototype[name] = withAmount(prototype[name]);
  strudel[name] = withAmount(strudel[name]);
}

export function addControls() {
  STOCK.forEach(readClosely);
  [...Object.keys(BLENDED), 'snap'].forEach(addBlendedControl);
  ['glide', 'wobble', 'semitones', 'syllable', ...Object.keys(VOICE_WIDE)].forEach(addControl);
  // Like `slice`, it gives the rhythm wherever it stands in the chain.
  strudel.Pattern.prototype.syllable = function (/** @type {unknown} */ numbers) {
    if (numbers === undefined) return strudel.syllable(this);
    const values = strudel.syllable(numbers);
    return new strudel.Pattern((/** @type {any} */ state) =>
      setClosely(this, 'syllable', values, true, state),
    );
  };
}
