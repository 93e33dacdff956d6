// Typed text in a pattern: loops that say it, and its intonation as a control and as signals.

import { clamp, modulo } from './numbers.js';
import { log, logOnce, strudel } from './strudel.js';

const REPORT_EVERY_MS = 2000;
const KEPT_CONTOURS = 256;
const DEFAULT_REGISTER_HZ = 140;

/**
 * @typedef {import('../net/room.js').Room} Room
 * @typedef {import('./strudel.js').Pattern} Pattern
 * @typedef {{text: string, seed?: number, temperature?: number}} Sentence
 * @typedef {{f0_hz: number[], rms: number[]}} Contour
 */

/**
 * `samuel:say/TEXT` and `samuel:NAME=say/TEXT`. A peer that cannot make the loop names none, and so
 * loads the whole room: it hears the loop once someone else has made it.
 * @type {typeof import('./sounds.js').MAKERS[number]}
 */
export const SAY = {
  form: /^\s*(?:([^=/]*)=\s*)?say\/(.*)$/is,
  async make([, name, text], room) {
    if (room.welcome?.listen_only || !room.connected) return [];
    let status = 'loading the voice';
    const reports = setInterval(() => log(`say: ${status}`), REPORT_EVERY_MS);
    try {
      const say = { type: 'say', text, name, cps: strudel.getCps?.() };
      const saved = await room.request(say, ({ done, doing }) => {
        status = `${doing}, ${Math.round(100 * done)}%`;
      });
      if (saved.name !== name) log(`say: play it with s("${saved.name}")`);
      return [saved.name];
    } catch (error) {
      log(`say: ${/** @type {Error} */ (error).message}`, 'error');
      return [];
    } finally {
      clearInterval(reports);
    }
  },
};

/**
 * A pattern of sentences, since the seed and the temperature may be patterns.
 * @type {(caller: string, text: unknown, seed: unknown, temperature: unknown) => Pattern}
 */
function sentences(caller, text, seed, temperature) {
  if (typeof text !== 'string') {
    throw new Error(`${caller}() takes a sentence in single quotes: double quotes make a pattern`);
  }
  /** @type {(setting: unknown, make: (value: number) => Partial<Sentence>) => Pattern} */
  const optional = (setting, make) =>
    setting == null ? strudel.pure({}) : strudel.reify(setting).fmap(Number).fmap(make);
  return optional(seed, (value) => ({ seed: Math.floor(value) }))
    .set(optional(temperature, (value) => ({ temperature: value })))
    .fmap((/** @type {object} */ settings) => ({ text, ...settings }));
}

/** @type {(this: unknown, text: unknown, seed?: unknown, temperature?: unknown) => Pattern} */
function intone(text, seed, temperature) {
  const values = sentences('intone', text, seed, temperature).fmap(
    (/** @type {Sentence} */ sentence) => ({ intone: sentence }),
  );
  return this instanceof strudel.Pattern ? /** @type {Pattern} */ (this).set(values) : values;
}

/** A contour's value at a share of its length. @type {(values: number[], share: number) => number} */
function valueAt(values, share) {
  const at = clamp(share * values.length - 0.5, 0, values.length - 1);
  const [before, after] = [values[Math.floor(at)], values[Math.ceil(at)]];
  return before + (after - before) * (at % 1);
}

/** @type {(values: number[], share: number) => number} */
function scaledAt(values, share) {
  const low = Math.min(...values);
  return (valueAt(values, share) - low) / (Math.max(...values) - low || 1);
}

/**
 * @param {Room} room
 * @param {() => void} onContour called when a signal's values have arrived
 */
export function addText(room, onContour) {
  /** Null while one is on its way, or if it was refused. @type {Map<string, Contour | null>} */
  const contours = new Map();

  /** @param {Sentence} sentence */
  function contourOf(sentence) {
    const key = JSON.stringify(sentence);
    if (!contours.has(key) && room.connected) {
      if (contours.size >= KEPT_CONTOURS) contours.delete([...contours.keys()][0]);
      contours.set(key, null);
      room.request({ type: 'prosody', ...sentence }).then(
        ({ f0_hz, rms }) => {
          contours.set(key, { f0_hz, rms });
          onContour();
        },
        (error) => {
          if (error.retry) contours.delete(key);
          else logOnce(`prosody: ${error.message}`, 'error');
        },
      );
    }
    return contours.get(key);
  }

  /**
   * A sentence's contours, each lasting one cycle like `sine`.
   * @param {unknown} text
   * @param {unknown} [seed]
   * @param {unknown} [temperature]
   */
  function prosody(text, seed, temperature) {
    const pattern = sentences('prosody', text, seed, temperature);
    /** @type {(read: (contour: Contour, share: number) => number, meanwhile?: number) => Pattern} */
    const signal = (read, meanwhile = 0) =>
      pattern.innerBind((/** @type {Sentence} */ sentence) =>
        strudel.signal((/** @type {unknown} */ time) => {
          const cycle = Number(time);
          // The next cycle's may have another seed, and should be here before it is needed.
          for (const { value } of pattern.queryArc(cycle + 1, cycle + 1)) contourOf(value);
          const contour = contourOf(sentence);
          return contour ? read(contour, modulo(cycle, 1)) : meanwhile;
        }),
      );
    for (const { value } of pattern.firstCycle()) contourOf(value);
    return {
      pitch: signal(({ f0_hz }, share) => scaledAt(f0_hz, share)),
      loudness: signal(({ rms }, share) => scaledAt(rms, share)),
      hz: signal(({ f0_hz }, share) => valueAt(f0_hz, share), DEFAULT_REGISTER_HZ),
      rms: signal(({ rms }, share) => valueAt(rms, share)),
    };
  }

  strudel.Pattern.prototype.intone = intone;
  Object.assign(strudel, { intone, prosody });
}
