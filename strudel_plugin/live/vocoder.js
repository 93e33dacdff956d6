// One carrier on its way through a mouth. Its sounds are started early by the time that the way
// takes, so what comes back is on the beat.

import { logOnce, strudel } from '../plugin/strudel.js';
import { tap } from './stream.js';
import { LIVE } from './terms.js';

const FADE_S = 0.004;
const NOTICE_S = 0.008;
const RING_S = 0.1;
// The stream goes on through a rest this long, so that the server keeps its sense of the level.
const LINGER_S = 1;

/**
 * @typedef {import('../plugin/strudel.js').Hap} Hap
 * @typedef {{close(time: number): void, closesAt: number}} Outlet the way into a chord's effects
 */

export class Vocoder {
  /** The call of `vocode` that it serves. @type {unknown} */
  owner;
  /** When its last event ends. */
  until = -Infinity;
  /** @type {import('./plan.js').Step[]} */
  steps = [];
  /** @type {Set<AudioNode>} */
  #sources = new Set();
  /** In order. @type {Outlet[]} */
  #outlets = [];
  #stream;
  #input;
  #output;

  /**
   * @param {import('./stream.js').Stream} stream
   * @param {number} slot
   */
  constructor(stream, slot) {
    this.#stream = stream;
    this.#input = stream.carriers[slot];
    this.#output = stream.vocoded[slot];
  }

  get #soonest() {
    const { currentTime, baseLatency } = this.#stream.context;
    return currentTime + baseLatency + NOTICE_S;
  }

  /**
   * @param {Hap[]} chord events that begin together
   * @param {number} time
   * @param {number} cps
   */
  play(chord, time, cps) {
    const start = Math.max(time - this.#stream.delayS, this.#soonest);
    this.#stream.send(this.#input, true);
    for (const hap of chord) {
      const duration = hap.duration / cps;
      this.until = Math.max(this.until, time + duration);
      this.#feed({ ...hap.value, duration }, start, cps).catch(report);
    }
    this.#takeOver(chord, Math.max(time, start + FADE_S), cps);
  }

  /** Forget what has passed, and stop once all is quiet. */
  tidy() {
    const now = this.#stream.context.currentTime;
    this.steps = this.steps.filter((_, i, all) => !(all[i + 1]?.time < now));
    this.#outlets = this.#outlets.filter(({ closesAt }) => closesAt > now);
    if (!this.#sources.size && now > this.until + LINGER_S) this.stop();
  }

  stop() {
    const at = this.#soonest;
    for (const outlet of this.#outlets.splice(0)) if (outlet.closesAt > at) outlet.close(at);
    this.#sources.forEach((node) => node.disconnect());
    this.#sources.clear();
    this.until = -Infinity;
    this.#stream.send(this.#input, false);
  }

  /** Start a sound as Strudel would, but into the stream. @type {(value: import('../plugin/strudel.js').Value, time: number, cps: number) => Promise<void>} */
  async #feed(value, time, cps) {
    const { s: name = 'triangle', bank } = value;
    const s = bank ? `${bank}_${name}` : name;
    const sound = strudel.getSound(s);
    if (!sound) throw new Error(`there is no sound "${s}" to vocode`);
    const ended = () => this.#sources.delete(source?.node) && source.node.disconnect();
    const source = await sound.onTrigger(time, { ...value, s }, ended, cps);
    if (!source) return;
    this.#sources.add(source.node);
    source.node.connect(this.#input);
  }

  /**
   * All of the carrier comes back as one sound. It goes through the effects of the latest events,
   * an equal share through each.
   * @type {(chord: Hap[], time: number, cps: number) => void}
   */
  #takeOver(chord, time, cps) {
    const { context } = this.#stream;
    const [source, from] = [tap(this.#output), time - FADE_S];
    const [opening, closing] = [new GainNode(context, { gain: 0 }), new GainNode(context)];
    source.connect(opening).connect(closing);
    source.start(from);
    opening.gain.setValueAtTime(0, from).linearRampToValueAtTime(1 / chord.length, time);

    this.#outlets.at(-1)?.close(from);
    /** @type {Outlet} */
    const outlet = {
      close(at) {
        closing.gain.cancelScheduledValues(at).setValueAtTime(1, at);
        closing.gain.linearRampToValueAtTime(0, at + FADE_S);
        source.stop(at + RING_S);
        outlet.closesAt = at;
      },
      closesAt: Infinity,
    };
    this.#outlets.push(outlet);

    /** @param {() => void} onended */
    const connect = (onended) => {
      source.addEventListener('ended', onended);
      return { node: closing.connect(new GainNode(context)), stop() {} };
    };
    for (const { whole, part, value, duration } of chord) {
      const hap = new strudel.Hap(whole, part, {
        ...value,
        s: LIVE,
        bank: undefined,
        samuel: { connect },
      });
      strudel.webaudioOutput(hap, 0, duration / cps, cps, time).catch(report);
    }
  }
}

/** @param {Error} error */
const report = (error) => logOnce(error.message, 'error');
