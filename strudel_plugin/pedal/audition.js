import { Slice } from '../plugin/slice.js';

/** @import { Render } from '../plugin/renders.js' */
/** @import { Timeline } from '../plugin/timeline.js' */
/** @import { Pedal } from './pedal.js' */

/**
 * One cycle of one loop.
 * @typedef {object} Slot
 * @property {string} name
 * @property {string} content changes when it has to be rendered again
 * @property {number} time
 * @property {Slice[]} slices one for each layer
 */

const TICK_MS = 50;
const AHEAD_S = 1;
const MARGIN_S = 0.015;
const OVERLAP_S = 0.01;
const MOVED_S = 0.005;
const START_DELAY_S = 0.15;

/** Plays loops as they are, for as long as no pattern does. */
export class Audition {
  /** From when each loop is heard. @type {Map<string, number>} */
  #loops = new Map();
  /** @type {Map<string, Slot>} */
  #slots = new Map();
  #strudelWasPlaying = false;
  #pedal;

  /**
   * @param {Pedal} pedal
   * @param {AbortSignal} signal
   */
  constructor(pedal, signal) {
    this.#pedal = pedal;
    const ticks = setInterval(() => this.#update(), TICK_MS);
    pedal.room.addEventListener('change', () => this.#update(), { signal });
    signal.addEventListener('abort', () => {
      clearInterval(ticks);
      this.stop();
    });
  }

  /** @param {string} name */
  has(name) {
    return this.#loops.has(name);
  }

  /**
   * @param {string} name
   * @param {number} [fromTime]
   */
  play(name, fromTime = 0) {
    if (this.has(name)) return;
    void this.#pedal.session.context.resume();
    this.#loops.set(name, fromTime);
    this.#update();
  }

  /** @param {string} name */
  toggle(name) {
    if (this.#pedal.session.isPlayed(name)) throw new Error(`The pattern is playing ${name}.`);
    if (!this.#loops.delete(name)) this.play(name);
  }

  stop() {
    this.#loops.clear();
    this.#update();
  }

  /**
   * @param {number} time
   * @returns {import('../plugin/heard.js').Heard[]}
   */
  heardAt(time) {
    return [...this.#slots.values()].flatMap(({ name, slices }) =>
      slices.flatMap(({ cue: { render, from, to } }) => {
        if (!render.tracks || time < from || time >= to) return [];
        const { take, cycle, cps } = render.order.request;
        const seconds = time - from;
        return {
          name,
          position: ((cycle + seconds * cps) / take.length_cycles) % 1,
          syllable: undefined,
          frame: render.tracks.at(seconds),
          diameters: render.tracks.diametersAt(seconds),
        };
      }),
    );
  }

  #update() {
    const { session } = this.#pedal;
    if (this.#strudelWasPlaying && !session.playing) this.#loops.clear();
    this.#strudelWasPlaying = session.playing;
    const timeline = this.#keepTime();
    const wanted = new Set(timeline ? this.#plan(timeline) : []);
    for (const [key, slot] of this.#slots) {
      if (wanted.has(key)) continue;
      this.#fill(slot, []);
      this.#slots.delete(key);
    }
  }

  /** Runs the pedal's own time while there is something to play or record, and no longer. */
  #keepTime() {
    const { session, room, transport, state } = this.#pedal;
    for (const name of this.#loops.keys()) {
      const neverCame = state === 'idle' && !room.loops.has(name);
      if (neverCame || session.isPlayed(name)) this.#loops.delete(name);
    }
    const first = [...this.#loops.keys()].map((name) => room.loops.get(name)?.now).find(Boolean);
    if (first) {
      const start = session.context.currentTime + START_DELAY_S;
      return transport.timeline ?? transport.start(first.offset, start);
    }
    if (state === 'idle') transport.stop();
    return null;
  }

  /**
   * Asks for whatever is missing, and names the slots that should be filled.
   * @param {Timeline} timeline
   */
  *#plan(timeline) {
    const { session, transport, recorder } = this.#pedal;
    const first = Math.floor(timeline.cycleAt(transport.time - OVERLAP_S));
    const last = timeline.cycleAt(session.context.currentTime + AHEAD_S);
    for (const [name, fromTime] of this.#loops) {
      for (let cycle = first; cycle <= last; cycle++) {
        const early = timeline.timeAt(cycle + 0.5) < Math.max(fromTime, transport.startedAt);
        if (!early && !recorder.replaces(name, cycle)) yield this.#prepare(name, cycle, timeline);
      }
    }
  }

  /**
   * @param {string} name
   * @param {number} cycle
   * @param {Timeline} timeline
   */
  #prepare(name, cycle, timeline) {
    const { room, session } = this.#pedal;
    const key = `${name} ${cycle}`;
    const content = JSON.stringify([room.arrangementAt(name, cycle), timeline.cps]);
    const time = timeline.timeAt(cycle);
    const slot = this.#slots.get(key) ?? { name, content: '', time, slices: [] };
    this.#slots.set(key, slot);
    if (!room.connected || (content === slot.content && Math.abs(time - slot.time) < MOVED_S))
      return key;
    Object.assign(slot, { content, time });
    const current = () => this.#slots.get(key) === slot && slot.content === content;
    session.render(name, cycle, timeline.cps).then(
      (renders) => current() && this.#fill(slot, renders),
      ({ retry }) => current() && retry && (slot.content = ''),
    );
    return key;
  }

  /**
   * Crossfades a slot to other renders, or to silence.
   * @param {Slot} slot
   * @param {Render[]} renders
   */
  #fill(slot, renders) {
    const { context } = this.#pedal.session;
    const at = context.currentTime + context.baseLatency + MARGIN_S;
    const onFrame = (/** @type {number} */ time) =>
      Math.round(time * context.sampleRate) / context.sampleRate;
    const replaces = slot.slices.length > 0;
    for (const slice of slot.slices) slice.drop(at);
    slot.slices = renders.flatMap((render) => {
      const [from, to] = [slot.time, slot.time + 1 / render.order.request.cps].map(onFrame);
      const cue = { render, origin: from, from, to, fadeIn: OVERLAP_S, fadeOut: OVERLAP_S };
      return to > at ? new Slice(context.destination, cue, at, replaces) : [];
    });
  }
}
