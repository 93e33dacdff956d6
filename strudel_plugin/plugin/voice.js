// One note as Strudel plays it: a node with its own effects, which slices of renders feed.

import { wavOf } from '../net/sound.js';
import { OVERLAP_S } from './limits.js';
import { EPSILON, same } from './numbers.js';
import { Slice } from './slice.js';
import { logOnce, strudel } from './strudel.js';

const ONSET_S = 0.0015;
const JOIN_S = 0.005;
// Strudel starts a sound this early when it goes through the phase vocoder of `stretch`.
const STRETCH_LATENCY_S = 0.04;
const RESEND_S = 0.1;
const ENVELOPE = ['attack', 'decay', 'sustain', 'release'];
const SILENT_SAMPLE = URL.createObjectURL(new Blob([wavOf(new Float32Array(64))]));

/**
 * @typedef {import('./notes.js').Note} Note
 * @typedef {import('./timeline.js').Timeline} Timeline
 */

/** @param {number} cycle */
const joinAt = (cycle) => (same(cycle, Math.round(cycle)) ? OVERLAP_S : JOIN_S);

export class Voice {
  /** By cycle and layer. @type {Map<string, Slice>} */
  slices = new Map();
  /** When its last sound ends, as far as is known. */
  end = 0;
  /** Tells Strudel to take the effects apart. */
  finish = () => {};
  /** Whether Strudel has put its effects behind it. */
  #wired = false;
  #input;
  #shift;

  /**
   * Hand the note to Strudel, which builds its effects and calls `connect` through the sound.
   * @param {Note} note
   * @param {Timeline} timeline
   * @param {AudioContext} context
   * @param {number} earliest
   */
  constructor(note, timeline, context, earliest) {
    const { value } = note;
    this.note = note;
    this.#input = new GainNode(context);
    this.#shift = (Number(value.nudge) || 0) - (value.stretch == null ? 0 : STRETCH_LATENCY_S);
    const [opens, hold] = [note.opens, note.hold].map((cycle) => timeline.timeAt(cycle));
    if (ENVELOPE.some((name) => value[name] != null)) {
      const stages = strudel.getADSRValues(ENVELOPE.map((name) => value[name]));
      const [from, to] = [opens, hold].map((time) => Math.max(time + this.#shift, 0));
      this.#input.gain.value = 0;
      strudel.getParamADSR(this.#input.gain, ...stages, 0, 1, from, to, 'linear');
    }

    const time = Math.max(opens, earliest - Math.min(this.#shift, 0));
    this.#send(time, hold, timeline.cps).catch((error) => logOnce(error.message, 'error'));
    // The sampler keeps its cut groups to itself, so a silent sample does the cutting there.
    if (value.cut !== undefined) {
      strudel.onTriggerSample(time, { s: note.sound, cut: value.cut }, () => {}, [SILENT_SAMPLE]);
    }
  }

  /** @type {(time: number, hold: number, cps: number) => Promise<void>} */
  async #send(time, hold, cps) {
    const { whole, part } = this.note.phrase.fragments[0].hap;
    // The scheduler has passed on the event itself, so any ducking is done already.
    const value = { ...this.note.value, duckorbit: undefined, samuel: this };
    const hap = new strudel.Hap(whole, part, value);
    await strudel.webaudioOutput(hap, 0, Math.max(hold - time, 0), cps, time);
    // Strudel drops an event whose time has passed. A phrase is too long to lose for that.
    const now = this.#input.context.currentTime;
    if (!this.#wired && now > time - STRETCH_LATENCY_S && now < hold) {
      await this.#send(now + RESEND_S, hold, cps);
    }
  }

  /** What a registered sound returns. @param {() => void} onended */
  connect(onended) {
    this.finish = onended;
    const node = this.#input.connect(new GainNode(this.#input.context));
    const connect = (/** @type {AudioNode} */ effects) => {
      this.#wired = true;
      return Reflect.apply(GainNode.prototype.connect, node, [effects]);
    };
    return {
      node: Object.assign(node, { connect }),
      stop: (/** @type {number} */ at) => this.drop(at),
    };
  }

  /**
   * Where the note's share of a cycle falls.
   * @param {Note} note
   * @param {number} cycle
   * @param {Timeline} timeline
   * @returns {Omit<import('./slice.js').Cue, 'render'>}
   */
  placeIn(note, cycle, timeline) {
    const [from, to] = [Math.max(note.opens, cycle), Math.min(note.end, cycle + 1)];
    /** @param {number} at */
    const timeAt = (at) => this.#onFrame(timeline.timeAt(at) + this.#shift);
    return {
      origin: timeAt(cycle),
      from: timeAt(from),
      to: timeAt(to),
      fadeIn: note.joined || note.opens < cycle - EPSILON ? joinAt(from) : ONSET_S,
      fadeOut: joinAt(to),
    };
  }

  /**
   * Have a slot play `cue`, or nothing, crossfading from what it played.
   * @param {string} slot
   * @param {import('./slice.js').Cue | undefined} cue
   * @param {number} earliest
   */
  play(slot, cue, earliest) {
    const old = this.slices.get(slot);
    if (cue && old?.follows(cue)) return;
    const at = this.#onFrame(Math.max(earliest, old?.steadyFrom ?? 0));
    // Too near its end to be worth a crossfade.
    if (cue && cue.to <= at && (!old || old.cue.to <= at)) return;
    old?.drop(at);
    this.slices.delete(slot);
    if (!cue || cue.to <= at) return;
    const slice = new Slice(this.#input, cue, at, old !== undefined);
    this.slices.set(slot, slice);
    this.end = Math.max(this.end, slice.end);
  }

  /** Fade out from `at`. @param {number} at */
  drop(at) {
    for (const slot of this.slices.keys()) this.play(slot, undefined, at);
  }

  /** @param {number} time */
  #onFrame(time) {
    const { sampleRate } = this.#input.context;
    return Math.round(time * sampleRate + 1e-3) / sampleRate;
  }
}
