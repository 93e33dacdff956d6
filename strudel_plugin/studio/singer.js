// Moves the mouth with the loudest voice, and lets it come to rest in silence.

import { setText } from '../pedal/dom.js';
import { clamp } from '../plugin/numbers.js';
import { byId } from './by-id.js';
import { drawMouth, SECTIONS } from './mouth.js';

/** @import { Heard } from '../plugin/heard.js' */

const NOTES = ['c', 'c#', 'd', 'eb', 'e', 'f', 'f#', 'g', 'ab', 'a', 'bb', 'b'];
const FULL_LEVEL = 0.12;
const AUDIBLE = 0.15;
const RELAX = 0.22;

const RESTING = Float32Array.from({ length: SECTIONS }, (_, section) =>
  Math.min(0.6 + 0.08 * section, 1.3, 0.5 + 0.1 * (SECTIONS - section)),
);

/** @param {number} hertz */
function noteName(hertz) {
  const midi = Math.round(69 + 12 * Math.log2(hertz / 440));
  return `${NOTES[midi % 12]}${Math.floor(midi / 12) - 1}`;
}

export class Singer {
  #pose = { diameters: RESTING, velum: 0, loudness: 0, voicing: 0 };
  #drawing = /** @type {SVGElement} */ (byId('mouth', HTMLElement).firstElementChild);
  #stirred = 1;

  /** @param {Heard[]} heard */
  animate(heard) {
    const [voice] = heard.toSorted((a, b) => b.frame.level - a.frame.level);
    this.#stirred = voice ? 1 : this.#stirred * (1 - RELAX);
    if (this.#stirred < 0.005) return;
    const pose = (this.#pose = voice ? poseOf(voice) : this.#relaxed());
    drawMouth(this.#drawing, pose);

    const sings = voice && pose.voicing > 0.5 && pose.loudness > AUDIBLE;
    const breathes = voice && !sings && pose.loudness > AUDIBLE;
    setText(byId('note', HTMLElement), sings ? noteName(voice.frame.pitch_hz) : '');
    setText(
      byId('hertz', HTMLElement),
      sings ? `${Math.round(voice.frame.pitch_hz)} Hz` : breathes ? 'unvoiced' : '',
    );
  }

  #relaxed() {
    const { diameters, velum, loudness } = this.#pose;
    return {
      diameters: RESTING.map((rest, i) => diameters[i] + RELAX * (rest - diameters[i])),
      velum: velum * (1 - RELAX),
      loudness: loudness * (1 - RELAX),
      voicing: 0,
    };
  }
}

/** @param {Heard} voice */
function poseOf({ frame, diameters }) {
  return {
    diameters: Float32Array.from(diameters),
    velum: frame.velum,
    loudness: clamp(Math.sqrt(frame.level / FULL_LEVEL), 0, 1),
    voicing: frame.pulse > 0 ? frame.voicing : 0,
  };
}
