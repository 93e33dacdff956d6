// Plays the score. Each pass compares what should sound with what is scheduled and crossfades the
// difference, which covers late renders, edits, new takes and changes of tempo alike.

import { MAX_CPS, MIN_CPS } from './limits.js';
import { Score } from './score.js';
import { logOnce } from './strudel.js';
import { Voice } from './voice.js';

const RENDER_AHEAD_S = 2;
const SCHEDULE_AHEAD_S = 0.6;
const STAND_IN_AHEAD_S = 0.2;
const DOUBT_EVERY_S = 0.19;
const MARGIN_S = 0.015;
// After an edit the old notes go on until the new ones are rendered, for this long at most.
const HANDOVER_S = 0.25;
// Time for a note's filters to ring out.
const RING_S = 0.1;
// While the transport slides to the room's clock, voices follow in steps, each a crossfade.
const STILL_S = 0.00015;
const STEP_S = 0.008;
const JUMP_S = 0.04;

/** @typedef {import('./timeline.js').Timeline} Timeline */

export class Player {
  /** By the id of the note. @type {Map<string, Voice>} */
  voices = new Map();
  /** The scheduler's, at its latest tick. @type {Timeline | undefined} */
  timeline;
  /** The one that voices are placed on, from its `time` onwards. @type {Timeline | undefined} */
  #anchor;
  #horizon = 0;
  #doubtedAt = -Infinity;
  #completeAt = -Infinity;
  #session;
  #host;

  /**
   * @param {import('./session.js').Session} session
   * @param {import('./host.js').Host} host
   * @param {(value: unknown) => string | undefined} soundOf
   */
  constructor(session, host, soundOf) {
    this.#session = session;
    this.#host = host;
    this.score = new Score(session.room, soundOf);
    this.renders = session.renders;
  }

  /**
   * @param {Timeline} timeline
   * @param {number} horizon Strudel has scheduled its own events up to this cycle
   */
  tick(timeline, horizon) {
    if (!(timeline.cps >= MIN_CPS && timeline.cps <= MAX_CPS)) {
      logOnce(`loops play from 1/${1 / MIN_CPS} to ${MAX_CPS} cycles per second`, 'error');
      return this.stop();
    }
    /** @param {Timeline | undefined} other */
    const distance = (other) => Math.abs((other?.timeAt(timeline.cycle) ?? 0) - timeline.time);
    const [moved, apart] = [distance(this.timeline), distance(this.#anchor)];
    if (apart > JUMP_S) this.stop(timeline.time);
    if (timeline.cps !== this.#anchor?.cps || apart > (moved > STILL_S ? STEP_S : STILL_S)) {
      this.#anchor = timeline;
    }
    this.timeline = timeline;
    this.#horizon = horizon;
    this.update();
  }

  /** Fade everything out. */
  stop(at = this.#earliest()) {
    const voices = [...this.voices.values()];
    voices.forEach((voice) => voice.drop(at));
    const seconds = at - this.#session.context.currentTime + 2 * RING_S;
    setTimeout(() => voices.forEach((voice) => voice.finish()), 1000 * seconds);
    this.voices.clear();
    this.score.clear();
    this.timeline = this.#anchor = undefined;
  }

  update() {
    const anchor = this.#anchor;
    if (!anchor) return;
    const now = this.#session.context.currentTime;
    const from = Math.max(now, anchor.time);
    /** @param {number} seconds */
    const cycleIn = (seconds) => Math.floor(anchor.cycleAt(from + seconds) + 1e-9);
    const [first, last] = [cycleIn(0), cycleIn(RENDER_AHEAD_S)];
    const doubt = Math.abs(now - this.#doubtedAt) > DOUBT_EVERY_S;
    if (doubt) this.#doubtedAt = now;
    const doubted = doubt ? cycleIn(SCHEDULE_AHEAD_S) : -Infinity;
    this.score.update(this.#host.pattern, anchor.cps, first, last, doubted);

    // Reading curves takes time, so a later cycle waits until the near ones have their audio.
    const needs = [];
    let complete = true;
    for (let cycle = first; cycle <= last; cycle++) {
      if (cycle > cycleIn(SCHEDULE_AHEAD_S) && !complete && this.#completeAt > now - HANDOVER_S)
        break;
      for (const { note, orders } of this.score.parts(cycle).values()) {
        if (anchor.timeAt(note.end) < from) continue;
        const due = anchor.timeAt(Math.max(note.opens, cycle));
        needs.push(...orders.map((order) => ({ order, due })));
        if (due < from + SCHEDULE_AHEAD_S) complete &&= orders.every((o) => this.renders.get(o));
      }
    }
    this.renders.prepare(needs);
    if (complete) this.#completeAt = now;
    this.#schedule(anchor, first, cycleIn(SCHEDULE_AHEAD_S));
  }

  #earliest() {
    const { currentTime, baseLatency } = this.#session.context;
    return currentTime + baseLatency + MARGIN_S;
  }

  /**
   * @param {Timeline} anchor
   * @param {number} first
   * @param {number} last
   */
  #schedule(anchor, first, last) {
    const { context } = this.#session;
    const now = context.currentTime;
    const at = Math.max(this.#earliest(), anchor.time - 0.5 / context.sampleRate);
    /** @type {Map<Voice, Set<string>>} */
    const inUse = new Map();
    for (let cycle = first; cycle <= last; cycle++) {
      for (const { note, orders } of this.score.parts(cycle).values()) {
        let voice = this.voices.get(note.id);
        if (!voice) {
          if (note.opens >= this.#horizon || anchor.timeAt(note.end) <= at) continue;
          voice = new Voice(note, anchor, context, at);
          this.voices.set(note.id, voice);
        }
        const place = voice.placeIn(note, cycle, anchor);
        const slots = inUse.get(voice) ?? new Set();
        inUse.set(voice, slots);
        voice.end = Math.max(voice.end, place.to);
        orders.forEach((order, layer) => {
          const slot = `${cycle} ${layer}`;
          slots.add(slot);
          const urgent = !voice.slices.has(slot) && place.from < at + STAND_IN_AHEAD_S;
          const render = this.renders.get(order) ?? (urgent && this.renders.standIn(order));
          if (render) voice.play(slot, { render, ...place }, at);
        });
      }
    }

    const handingOver = this.#completeAt < now && this.#completeAt > now - HANDOVER_S;
    for (const [id, voice] of this.voices) {
      for (const [slot, { end }] of voice.slices) {
        if (end < now - RING_S) voice.slices.delete(slot);
        else if (parseInt(slot) >= first && !inUse.get(voice)?.has(slot) && !handingOver) {
          voice.play(slot, undefined, at);
        }
      }
      if (voice.end < now - RING_S) {
        voice.finish();
        this.voices.delete(id);
      }
    }
  }
}
