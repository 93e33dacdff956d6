// The loop in view: its lanes, its recording beside its resynthesis, and its exports.

import { button, copyButton, element, plural, redraw, setText } from '../pedal/dom.js';
import { modulo } from '../plugin/numbers.js';
import { byId } from './by-id.js';
import { Lanes } from './lanes.js';

/** @import { Description } from '../net/room.js' */
/** @import { Pedal } from '../pedal/pedal.js' */
/** @import { Heard } from '../plugin/heard.js' */

const SIDES = { original: 'Original', voice: 'Samuel' };
const WAVEFORM_RATE = 16000;
const RETRY_MS = 3000;

export class Inspector {
  /** The pedal's loop, or the last one that existed while that is still empty. */
  name = '';
  /** @type {Description | undefined} */
  #description;
  #take = '';
  #loading = new AbortController();
  /** Each side of the take, once fetched. @type {Map<string, string>} */
  #sounds = new Map();
  #audio = new Audio();
  #side = '';
  #layer = byId('layer', HTMLSelectElement);
  #wav = element('a', { class: 'button', download: '', title: 'One pass, as it plays' }, 'WAV');
  #json = element('a', { class: 'button', download: '', title: 'As JSON' }, 'Tracks');
  #buttons;
  #lanes;
  #pedal;

  /** @param {Pedal} pedal */
  constructor(pedal) {
    this.#pedal = pedal;
    this.#buttons = Object.fromEntries(
      Object.entries(SIDES).map(([side, label]) => [
        side,
        button(label, () => pedal.attempt(() => this.#compare(side)), { class: 'play' }),
      ]),
    );
    this.#lanes = new Lanes(byId('lanes', HTMLElement), this.#buttons);
    const pack = () => `samples('${new URL('strudel.json', pedal.room.url)}')`;
    byId('exports', HTMLElement).append(this.#wav, this.#json, copyButton('Sample pack', pack));
    this.#layer.addEventListener('change', () => this.update());
  }

  update() {
    const { room, session, name: selected } = this.#pedal;
    const names = [selected, this.name, ...room.loops.keys()];
    this.name = names.find((name) => room.loops.get(name)?.now) ?? '';
    const loop = room.loops.get(this.name);
    const { layers = [], cycles = 0 } = loop?.now ?? {};

    const labels = layers.map(({ take }, i) => [`Layer ${i + 1}`, take]);
    redraw(this.#layer, labels, ([label, take]) => new Option(label, take, false, true));
    this.#layer.hidden = layers.length < 2;
    const layer = layers.at(this.#layer.selectedIndex);

    setText(byId('loop-name', HTMLElement), this.name || 'No loops yet');
    const facts = layer
      ? [plural(cycles, 'cycle'), `${layer.duration_s.toFixed(1)} s`, layer.author]
      : [];
    setText(byId('loop-facts', HTMLElement), facts.filter(Boolean).join(' · '));
    const path = `loops/${encodeURIComponent(this.name)}`;
    this.#wav.href = `${path}.wav?cps=${session.cps}`;
    this.#json.href = `${path}.json`;
    this.#wav.hidden = this.#json.hidden = !layer;
    for (const side of Object.keys(SIDES)) this.#buttons[side].disabled = !this.#sounds.has(side);

    // A draft is about to be replaced, and the server has better things to do until then.
    const take = layer?.take ?? '';
    if (take !== this.#take && !loop?.draft && room.connected) void this.#load(take, cycles);
  }

  /**
   * What the comparison is playing, or what lies under the pointer.
   * @returns {Heard[]}
   */
  heardAt() {
    if (!this.#description) return [];
    const { frames, duration_s: seconds } = this.#description;
    const position = this.#audio.paused ? this.#lanes.pointed : this.#audio.currentTime / seconds;
    if (position === null) return [];
    const [frame, diameters] = [
      frames.at(position * seconds),
      frames.diametersAt(position * seconds),
    ];
    return [{ name: this.name, position, syllable: undefined, frame, diameters }];
  }

  /** @param {Heard[]} heard */
  animate(heard) {
    const voice = heard.find(({ name }) => name === this.name);
    this.#lanes.showPlayhead(
      voice ? (voice.position ?? this.#vowelOf(voice.syllable)) : null,
      voice?.frame,
    );
    for (const [side, control] of Object.entries(this.#buttons)) {
      control.ariaPressed = `${side === this.#side && !this.#audio.paused}`;
    }
  }

  #vowelOf(syllable = 0) {
    if (!this.#description?.syllables.length) return null;
    const { syllables, duration_s: seconds } = this.#description;
    const [, vowel, coda] = syllables[modulo(syllable, syllables.length)];
    return (vowel + coda) / 2 / seconds;
  }

  /**
   * Plays one side, or stops it. A change of sides goes on from the same word.
   * @param {string} side
   */
  async #compare(side) {
    const audio = this.#audio;
    if (side === this.#side && !audio.paused) return audio.pause();
    const seconds = audio.paused ? 0 : audio.currentTime;
    this.#side = side;
    this.#pedal.audition.stop();
    audio.src = this.#sounds.get(side) ?? '';
    audio.currentTime = seconds;
    await audio.play().catch((error) => error.name === 'AbortError' || Promise.reject(error));
  }

  /**
   * @param {string} take
   * @param {number} cycles
   */
  async #load(take, cycles) {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    this.#take = take;
    this.#description = undefined;
    this.#audio.pause();
    this.#lanes.clear();
    this.#sounds.forEach(URL.revokeObjectURL);
    this.#sounds.clear();
    if (!take) return;
    try {
      const description = await this.#pedal.room.describe(take);
      signal.throwIfAborted();
      this.#lanes.showTracks((this.#description = description), cycles);
      for (const side of Object.keys(SIDES)) await this.#loadSound(side, signal);
    } catch {
      setTimeout(() => signal.aborted || (this.#take = ''), RETRY_MS);
    }
  }

  /**
   * @param {string} side
   * @param {AbortSignal} signal
   */
  async #loadSound(side, signal) {
    const response = await fetch(`takes/${encodeURIComponent(this.#take)}/${side}.wav`, { signal });
    // Listeners get no originals, and the demo has none.
    if (response.status === 403 || response.status === 404) return;
    const file = await response.blob();
    const decoder = new OfflineAudioContext(1, 1, WAVEFORM_RATE);
    const sound = await decoder.decodeAudioData(await file.arrayBuffer());
    signal.throwIfAborted();
    this.#sounds.set(side, URL.createObjectURL(file));
    this.#lanes.showWave(side, sound.getChannelData(0));
  }
}
