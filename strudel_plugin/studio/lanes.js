// A take laid out over its loop: waveforms, tracks, syllables, cycles and the playhead.

import { element } from '../pedal/dom.js';
import { clamp } from '../plugin/numbers.js';
import { trace, waveform } from './plots.js';

/** @import { Description } from '../net/room.js' */

const MOST_MARKS = 200;
const AUDIBLE_LEVEL = 0.005;
const LEAST_PITCH_OCTAVES = 1;

/** @type {{track: string, label: string, low: number, high: number}[]} */
const MOUTH_TRACKS = [
  { track: 'tongue', label: 'Tongue', low: 10, high: 35 },
  { track: 'tip_opening', label: 'Tongue tip', low: 3, high: 0 },
  { track: 'lips', label: 'Lips', low: 0, high: 3 },
  { track: 'velum', label: 'Velum', low: 0, high: 0.6 },
];

/**
 * @param {string} name
 * @param {Node | string} label
 */
function lane(name, label) {
  const plot = element('div', { class: 'plot' });
  plot.innerHTML = `<svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true"><path class="area"/><path class="line"/></svg>`;
  const [area, line] = plot.querySelectorAll('path');
  const dot = plot.appendChild(element('div', { class: 'dot', hidden: '' }));
  return {
    row: element('div', { class: `lane ${name}` }, label, plot),
    dot,
    /** @param {{area?: string, line?: string}} paths */
    draw(paths) {
      area.setAttribute('d', paths.area ?? '');
      line.setAttribute('d', paths.line ?? '');
    },
  };
}

/**
 * A logarithmic scale over the pitches that were sung, but for a few strays.
 * @param {Float32Array} sung in Hz, NaN where unvoiced
 */
function pitchScale(sung) {
  const octaves = sung.filter(Number.isFinite).map(Math.log2).sort();
  const [low, high] = [0.03, 0.97].map((share) => octaves[Math.floor(share * octaves.length)] ?? 7);
  const span = Math.max(1.2 * (high - low), LEAST_PITCH_OCTAVES);
  return (/** @type {number} */ hertz) => 0.5 + (Math.log2(hertz) - (low + high) / 2) / span;
}

export class Lanes {
  /** The position under the pointer, from 0 to 1. @type {number | null} */
  pointed = null;
  #waves;
  #tracks;
  #marks = element('div', { class: 'marks' });
  #playhead = element('div', { class: 'playhead', hidden: '' });

  /**
   * @param {HTMLElement} root
   * @param {Record<string, HTMLElement>} waveLabels
   */
  constructor(root, waveLabels) {
    this.#waves = new Map(
      Object.entries(waveLabels).map(([name, label]) => [name, lane(name, label)]),
    );
    this.#tracks = [
      { track: 'pitch_hz', ...lane('pitch_hz', 'Pitch'), scale: pitchScale(new Float32Array()) },
      ...MOUTH_TRACKS.map(({ track, label, low, high }) => ({
        track,
        ...lane(track, label),
        scale: (/** @type {number} */ value) => (value - low) / (high - low),
      })),
    ];
    const rows = [...this.#waves.values(), ...this.#tracks].map(({ row }) => row);
    root.append(element('div', { class: 'lane' }, 'Syllables'), ...rows, this.#marks);
    this.#marks.addEventListener('pointermove', ({ clientX }) => {
      const { left, width } = this.#marks.getBoundingClientRect();
      this.pointed = (clientX - left) / width;
    });
    this.#marks.addEventListener('pointerleave', () => (this.pointed = null));
  }

  clear() {
    for (const { draw } of [...this.#waves.values(), ...this.#tracks]) draw({});
    this.#marks.replaceChildren();
  }

  /**
   * @param {string} name
   * @param {Float32Array} samples
   */
  showWave(name, samples) {
    this.#waves.get(name)?.draw({ area: waveform(samples) });
  }

  /**
   * @param {Description} description
   * @param {number} cycles
   */
  showTracks({ frames, syllables, duration_s: seconds }, cycles) {
    const [voicing, level] = [frames.track('voicing'), frames.track('level')];
    const isSung = (/** @type {number} */ i) => voicing[i] > 0.5 && level[i] > AUDIBLE_LEVEL;
    const sung = frames.track('pitch_hz').map((hertz, i) => (isSung(i) ? hertz : NaN));
    this.#tracks[0].scale = pitchScale(sung);
    for (const { track, draw, scale } of this.#tracks) {
      const values = track === 'pitch_hz' ? sung : frames.track(track);
      draw(trace(values.map((value) => clamp(scale(value), 0, 1))));
    }

    /** @type {(kind: string, from: number, to: number, text?: string) => HTMLElement} */
    const mark = (kind, from, to, text = '') => {
      const made = element('div', { class: kind, title: text }, element('span', {}, text));
      Object.assign(made.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
      return made;
    };
    const boundaries = Array.from({ length: Math.ceil(cycles) - 1 }, (_, i) => (i + 1) / cycles);
    const groups = [
      syllables.map(([start, , , end], i) =>
        mark('syllable', start / seconds, end / seconds, `${i}`),
      ),
      boundaries.map((at) => mark('cycle', at, at)),
    ];
    this.#marks.replaceChildren(
      ...groups.filter(({ length }) => length <= MOST_MARKS).flat(),
      this.#playhead,
    );
  }

  /**
   * @param {number | null} position from 0 to 1, or null to hide the playhead
   * @param {Record<string, number>} [frame] the tracks as they are heard there
   */
  showPlayhead(position, frame) {
    for (const marker of [this.#playhead, ...this.#tracks.map(({ dot }) => dot)]) {
      marker.hidden = position === null;
      marker.style.left = `${100 * (position ?? 0)}%`;
    }
    if (!frame) return;
    for (const { track, dot, scale } of this.#tracks) {
      dot.style.bottom = `calc(3px + (100% - 6px) * ${clamp(scale(frame[track]), 0, 1)})`;
    }
  }
}
