// Rendered cycles: asked for ahead of time, kept by content, and standing in for each other.

import { Frames } from '../net/frames.js';
import { samplesOf, wavOf } from '../net/sound.js';
import { log, logOnce } from './strudel.js';
import { serverOffset } from './timeline.js';

const KEPT_SAMPLES = 12e6;
// More at once would only queue behind each other, and go stale there when the pattern changes.
const MOST_AT_ONCE = 12;
const RETRY_MS = 300;
const REFUSED_MS = 5000;
// A connection can die without closing, and its pings take longer than this to show it.
const STALLED_MS = 1000;
// A render that had this long, and missed its moment, is worth telling the player about.
const FAIR_NOTICE_S = 0.5;

/**
 * @typedef {import('./requests.js').Request} Request
 * @typedef {object} Order
 * @property {Request} request
 * @property {string} lane
 * @property {string} key the same for requests that sound the same
 * @property {string} melody the same for the same words on the same notes
 * @property {string} words the same for the same stretch of a take, in one lane
 * @typedef {{order: Order, buffer: AudioBuffer, tracks?: Frames, source?: () => any}} Render
 *   the live voice has a `source` in place of a buffer
 */

/** @type {(request: Request, lane: string) => Order} */
export function orderOf(request, lane) {
  const place = [request.take, request.cycle, request.cps];
  const inside = request.notes.filter(({ begin, end }) => end > 0 && begin < 1);
  const notes = inside.map((n) => [n.begin, n.end, n.pitch, n.position, n.rate, n.syllable]);
  const [key, melody, words] = [request, [place, notes], [place, lane]].map((content) =>
    JSON.stringify(content),
  );
  return { request, lane, key, melody, words };
}

export class Renders {
  /** Least recently used first. @type {Map<string, Render>} */
  #kept = new Map();
  #keptSamples = 0;
  /** When each was asked for, oldest first. @type {Map<string, number>} */
  #asked = new Map();
  /** Those that failed, for as long as they are left alone. @type {Set<string>} */
  #resting = new Set();
  /** @type {Set<string>} */
  #wanted = new Set();
  #session;
  #onArrival;

  /**
   * @param {import('./session.js').Session} session
   * @param {() => void} onArrival
   */
  constructor(session, onArrival) {
    this.#session = session;
    this.#onArrival = onArrival;
  }

  /** @param {Order} order */
  get({ key }) {
    const render = this.#kept.get(key);
    if (render && this.#kept.delete(key)) this.#kept.set(key, render);
    return render;
  }

  /**
   * What to play when a render has not come: the same notes with an older mouth, or, while the
   * room is out of reach, whatever this voice last sang on these words.
   * @param {Order} order
   */
  standIn({ melody, words }) {
    const kept = [...this.#kept.values()];
    const close = kept.findLast(({ order }) => order.melody === melody);
    const [oldest = Infinity] = this.#asked.values();
    const answers = this.#session.room.connected && performance.now() - oldest < STALLED_MS;
    if (close || answers) return close;
    return kept.findLast(({ order }) => order.words === words);
  }

  /** Ask for what is missing, soonest first. @param {{order: Order, due: number}[]} needs */
  prepare(needs) {
    this.#wanted = new Set(needs.map(({ order }) => order.key));
    if (!this.#session.room.connected) return;
    for (const { order, due } of needs) {
      const { key } = order;
      if (this.get(order) || this.#asked.has(key) || this.#resting.has(key)) continue;
      if (this.#asked.size < MOST_AT_ONCE) this.#ask(order, due);
    }
  }

  /**
   * @param {Order} order
   * @param {number} due in the context's time
   * @returns {Promise<Render>}
   */
  async fetch(order, due) {
    const { room, context, wantsTracks } = this.#session;
    const deadline = Math.max(0, due + serverOffset(context, room));
    const { request } = order;
    const { sound } = await room.request({ type: 'render', request, deadline, mouth: wantsTracks });
    const buffer = await context.decodeAudioData(wavOf(samplesOf(sound)));
    return { order, buffer, tracks: sound.mouth ? new Frames(sound.mouth) : undefined };
  }

  /**
   * @param {Order} order
   * @param {number} due
   */
  async #ask(order, due) {
    const { context } = this.#session;
    const hadNotice = due - context.currentTime > FAIR_NOTICE_S;
    this.#asked.set(order.key, performance.now());
    try {
      this.#keep(await this.fetch(order, due));
      if (hadNotice && context.currentTime > due && this.#wanted.has(order.key)) {
        log('a cycle came late from the server', 'warning');
      }
    } catch (error) {
      const { message, retry } = /** @type {import('../net/connection.js').RoomError} */ (error);
      if (!retry && this.#wanted.has(order.key)) logOnce(message, 'error');
      this.#resting.add(order.key);
      setTimeout(() => this.#resting.delete(order.key), retry ? RETRY_MS : REFUSED_MS);
    }
    this.#asked.delete(order.key);
    this.#onArrival();
  }

  /** @param {Render} render */
  #keep(render) {
    this.#kept.set(render.order.key, render);
    this.#keptSamples += render.buffer.length;
    for (const [key, { buffer }] of this.#kept) {
      if (this.#keptSamples <= KEPT_SAMPLES) break;
      if (this.#wanted.has(key)) continue;
      this.#kept.delete(key);
      this.#keptSamples -= buffer.length;
    }
  }
}
