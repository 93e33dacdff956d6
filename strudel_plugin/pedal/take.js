import { newToken } from './outbox.js';
import { toPcm } from './pcm.js';

/** @import { Room } from '../net/room.js' */
/** @import { Recording } from './recording.js' */
/** @import { Tape } from './tape.js' */

const STREAM_S = 0.5;
const LARGEST_CHUNK = 128 * 1024; // samples
const SAMPLE_BYTES = 2;

/** A recording in progress. It is sent as it is sung, so that little is left to send at its end. */
export class Take {
  token = newToken();
  /** Samples that the server holds. */
  #sent = 0;
  #streaming = true;
  /** @type {Promise<void> | null} */
  #inFlight = null;
  #ended = new AbortController();
  #room;
  #tape;
  #base;

  /**
   * @param {Room} room
   * @param {Tape} tape
   * @param {Recording} recording
   * @param {{name: string, overdub: boolean, latencyS: number}} options
   */
  constructor(room, tape, recording, { name, overdub, latencyS }) {
    this.#room = room;
    this.#tape = tape;
    this.latencyS = latencyS;
    this.#base = room.loops.get(name)?.version ?? 0;
    this.recording = recording;
    this.name = name;
    this.overdub = overdub;
    // Chunks die with their connection. The outbox then sends the whole take.
    const onChange = () => (this.#streaming &&= room.connected);
    room.addEventListener('change', onChange, { signal: this.#ended.signal });
  }

  /** The tape holds what was sung up to this time. */
  get sungUntil() {
    return this.#tape.endTime - this.latencyS;
  }

  /** Call whenever the tape has grown. */
  stream() {
    const waitingS = this.sungUntil - this.#unsentFrom;
    if (this.#streaming && !this.#inFlight && waitingS >= STREAM_S) {
      this.#inFlight = this.#sendChunk().finally(() => (this.#inFlight = null));
    }
  }

  /** Lets the loop start on time while its end is still being sung. */
  async draft() {
    await this.#inFlight;
    if (!this.#streaming || this.#ended.signal.aborted) return;
    const draft = { type: 'upload', ...this.#fields, ...this.#unsent(), draft: true };
    // The whole take follows in a moment, and reports whatever is wrong with it.
    await this.#room.tell(draft);
  }

  /** What the outbox needs: the take, and how many bytes of it have gone ahead. */
  async finish() {
    const { from, to, until } = this.recording.cut;
    const pcm = this.#read(from, to).fill(0, Math.round((until - from) * this.#tape.sampleRate));
    await this.#inFlight;
    this.#ended.abort();
    const sung = Math.min(this.#sent, Math.floor((until - from) * this.#tape.sampleRate));
    return {
      contents: { token: this.token, audio: pcm.buffer, fields: this.#fields },
      sentBytes: this.#streaming ? SAMPLE_BYTES * sung : 0,
    };
  }

  /** Takes back what was sent. */
  discard() {
    this.#ended.abort();
    void this.#room.tell({ type: 'discard', token: this.token });
  }

  get #fields() {
    const { startCycle, cycles } = this.recording.cut;
    return {
      name: this.name,
      overdub: this.overdub,
      base: this.#base,
      sample_rate: this.#tape.sampleRate,
      cps: this.recording.timeline.cps,
      start_cycle: startCycle,
      cycles,
    };
  }

  get #unsentFrom() {
    return this.recording.from + this.#sent / this.#tape.sampleRate;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #read(from, to) {
    return toPcm(this.#tape.read(from + this.latencyS, to + this.latencyS));
  }

  #unsent() {
    const data = this.#read(this.#unsentFrom, this.sungUntil).slice(0, LARGEST_CHUNK);
    return { token: this.token, offset: SAMPLE_BYTES * this.#sent, data };
  }

  async #sendChunk() {
    const chunk = this.#unsent();
    try {
      await this.#room.request({ type: 'chunk', ...chunk });
      this.#sent += chunk.data.length;
    } catch {
      this.#streaming = false;
    }
  }
}
