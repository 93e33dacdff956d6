import { countIn } from './count-in.js';
import { lastBoundary, Recording } from './recording.js';
import { recall } from './settings.js';
import { Take } from './take.js';

/** @import { Pedal } from './pedal.js' */

const START_DELAY_S = 0.15;
const REMEMBERED_BOUNDARIES = 64;

/** Runs takes from the open microphone into the outbox. */
export class Recorder {
  /** @type {Take | null} the one being counted in or sung */
  current = null;
  /** @type {Set<Take>} with those whose last samples are still on their way to the tape */
  #takes = new Set();
  /** @type {Map<number, number>} when recent cycles began, whatever the tempo has done since */
  #boundaries = new Map();
  /** The current take has nothing but the count-in to keep time to. */
  #unaccompanied = false;
  #silenceClicks = () => {};
  #pedal;

  /** @param {Pedal} pedal */
  constructor(pedal) {
    this.#pedal = pedal;
    pedal.microphone.addEventListener('block', () => this.#advance());
    pedal.microphone.addEventListener('change', () => this.#rescue());
  }

  /**
   * Records from the next boundary.
   * @param {number | null} cycles
   * @param {boolean} overdub
   * @param {number} time of the press
   */
  start(cycles, overdub, time) {
    const { transport, microphone, room, name } = this.#pedal;
    const running = transport.timeline;
    const timeline = running ?? transport.start(-1, microphone.context.currentTime + START_DELAY_S);
    const extra = recall('long count-in', false) ? 1 : 0;
    const startCycle = running ? Math.floor(timeline.cycleAt(time)) + 1 + extra : 0;
    const take = (this.current = this.#add(new Recording(timeline, startCycle, cycles), overdub));
    this.#unaccompanied = !running;
    this.#silenceClicks = countIn(microphone.context, timeline, startCycle);
    if (overdub) this.#pedal.monitor(name, take.recording.from);
    room.request({ type: 'status', recording: name }).catch(({ retry, message }) => {
      if (retry || this.current !== take) return;
      this.cancel();
      this.#pedal.say(message, 'error');
    });
  }

  /**
   * Ends the current take early, or calls it off during the count-in.
   * @param {number} time of the press
   */
  stop(time) {
    if (!this.current) return;
    const { recording, overdub } = this.current;
    if (time < recording.from) this.cancel();
    else if (overdub && recording.cycles) recording.punchOut(time);
    else if (this.#unaccompanied && !recording.cycles) recording.stretch(time);
    else recording.round(time);
  }

  cancel() {
    if (!this.current) return;
    this.current.discard();
    this.#remove(this.current);
    this.#pedal.say('The take was called off.');
  }

  /**
   * Turns what was just sung into a loop.
   * @param {number} cycles
   * @param {number} time of the press
   */
  keep(cycles, time) {
    const { transport } = this.#pedal;
    const timeline = transport.timeline ?? transport.start(cycles, time);
    const startCycle = lastBoundary(timeline.cycleAt(time)) - cycles;
    const recording = new Recording(timeline, startCycle, cycles);
    recording.from = this.#boundaries.get(startCycle) ?? recording.from;
    recording.to = this.#boundaries.get(startCycle + cycles) ?? recording.to;
    this.#add(recording, false);
  }

  get busy() {
    return this.#takes.size > 0;
  }

  /**
   * Whether a loop is being sung anew in a cycle, so that its old take should keep quiet.
   * @param {string} name
   * @param {number} cycle
   */
  replaces(name, cycle) {
    if (this.current?.name !== name || this.current.overdub) return false;
    const { startCycle, cycles } = this.current.recording;
    return cycle >= startCycle && cycle < startCycle + (cycles ?? Infinity);
  }

  /** @param {Recording} recording */
  #checkLength({ from, to, cycles }) {
    const { longestTakeS } = this.#pedal;
    if (cycles && to - from > longestTakeS) {
      throw new Error(
        `${cycles} cycles are too long at this tempo: a take lasts at most ${longestTakeS} s.`,
      );
    }
  }

  /**
   * @param {Recording} recording
   * @param {boolean} overdub
   */
  #add(recording, overdub) {
    const { room, microphone, latency, name } = this.#pedal;
    this.#checkLength(recording);
    if (!microphone.tape) throw new Error('The microphone is not open.');
    const take = new Take(room, microphone.tape, recording, {
      name,
      overdub,
      latencyS: latency.seconds,
    });
    this.#takes.add(take);
    return take;
  }

  /** @param {Take} take */
  #remove(take) {
    this.#takes.delete(take);
    if (take !== this.current) return;
    this.current = null;
    this.#silenceClicks();
    void this.#pedal.room.tell({ type: 'status', recording: null });
  }

  #advance() {
    const { timeline, time } = this.#pedal.transport;
    if (timeline) {
      const next = Math.floor(timeline.cycleAt(time)) + 1;
      this.#boundaries.set(next, timeline.timeAt(next)).delete(next - REMEMBERED_BOUNDARIES);
    } else {
      this.#boundaries.clear();
    }
    for (const take of this.#takes) {
      const { recording } = take;
      // What the browser reports settles only once its devices have run for a moment.
      if (time < recording.from) take.latencyS = this.#pedal.latency.seconds;
      recording.follow(timeline, time);
      recording.limit(this.#pedal.longestTakeS, time);
      const due = recording.due(take.sungUntil);
      if (due === 'take') void this.#finish(take);
      else if (due === 'draft') void take.draft();
      else take.stream();
      if (due && !take.overdub) this.#pedal.monitor(take.name, recording.to);
    }
  }

  /**
   * @param {Take} take
   * @param {string} [held] why it must not replace the loop unasked
   */
  async #finish(take, held) {
    this.#remove(take);
    const { contents, sentBytes } = await take.finish();
    if (held) take.discard();
    await this.#pedal.outbox.post({ ...contents, held }, sentBytes);
  }

  /** Keeps what was sung before the microphone went away. */
  #rescue() {
    if (this.#pedal.microphone.stream) return;
    this.#boundaries.clear();
    for (const take of this.#takes) {
      if (take.sungUntil <= take.recording.from) {
        this.#remove(take);
      } else {
        take.recording.punchOut(take.sungUntil);
        void this.#finish(take, 'the microphone went away before the end');
      }
    }
  }
}
