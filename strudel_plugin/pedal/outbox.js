import { shelve, shelved, unshelve } from './shelf.js';

/** @import { Room } from '../net/room.js' */
/** @import { RoomError } from '../net/connection.js' */

/**
 * A recording on its way to the server.
 * @typedef {object} Parcel
 * @property {string} token
 * @property {string} room its link
 * @property {number} madeAt
 * @property {File | ArrayBuffer} audio a file, or 16-bit samples
 * @property {{name?: string, filename?: string, sample_rate?: number} & Record<string, unknown>} fields of `upload`
 * @property {string} [held] why it waits for the singer's word, and is not being sent
 */
/** @typedef {import('../net/connection.js').Message} Saved with `name` and `cycles` */

const CHUNK_BYTES = 256 * 1024;
const CHECK_MS = 500;
const REST_MS = 5000;

/** @param {File | ArrayBuffer} audio */
const sizeOf = (audio) => ('size' in audio ? audio.size : audio.byteLength);

/** Unlike crypto.randomUUID, this also works on a page served over plain HTTP. */
export const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/**
 * Holds each recording until the server has acknowledged it, across lost connections and reloads.
 */
export class Outbox {
  /** @type {Parcel[]} */
  parcels = [];
  /** @type {Set<Parcel>} */
  sending = new Set();
  /** After the server has said "later". */
  #restingUntil = 0;
  #room;
  #listener;

  /**
   * @param {Room} room
   * @param {{saved(parcel: Parcel, answer: Saved): void, say(text: string, tone?: 'error'): void}} listener
   * @param {AbortSignal} signal
   */
  constructor(room, listener, signal) {
    this.#room = room;
    this.#listener = listener;
    const retries = setInterval(() => this.#resend(), CHECK_MS);
    signal.addEventListener('abort', () => clearInterval(retries));
    void shelved(room.url.href).then((parcels) => {
      this.parcels.unshift(...parcels);
      this.#resend();
    });
  }

  /**
   * @param {Pick<Parcel, 'token' | 'audio' | 'fields' | 'held'>} contents
   * @param {number} [sentBytes] how much of the audio has gone ahead in chunks
   */
  async post(contents, sentBytes = 0) {
    const parcel = { ...contents, room: this.#room.url.href, madeAt: Date.now() };
    this.parcels.push(parcel);
    const mostBytes = this.#room.welcome?.limits.upload_bytes;
    if (sizeOf(parcel.audio) > mostBytes) {
      return this.#refused(parcel, `the file is too big: the limit is ${mostBytes >> 20} MB`);
    }
    this.#shelve(parcel);
    if (!parcel.held) await this.#send(parcel, sentBytes);
  }

  /**
   * Sends a held recording after all.
   * @param {Parcel} parcel
   * @param {string} name
   */
  async release(parcel, name) {
    this.drop(parcel);
    const fields = { ...parcel.fields, name, base: this.#room.loops.get(name)?.version ?? 0 };
    await this.post({ token: newToken(), audio: parcel.audio, fields });
  }

  /** @param {Parcel} parcel */
  drop(parcel) {
    this.parcels = this.parcels.filter((other) => other !== parcel);
    void unshelve(parcel);
  }

  /** @param {Parcel} parcel */
  #shelve(parcel) {
    shelve(parcel).catch(() =>
      this.#listener.say('The browser has no room to keep the take, so leave this page open.'),
    );
  }

  /** One at a time and in order, since an overdub builds on the take before it. */
  #resend() {
    if (performance.now() < this.#restingUntil) return;
    const next = this.parcels.find((parcel) => !parcel.held);
    if (next && this.#room.connected && !this.sending.has(next)) void this.#send(next, 0);
  }

  /**
   * @param {Parcel} parcel
   * @param {number} sentBytes
   */
  async #send(parcel, sentBytes) {
    if (parcel !== this.parcels.find(({ held }) => !held)) return;
    this.sending.add(parcel);
    try {
      const answer = await this.#upload(parcel, sentBytes);
      this.drop(parcel);
      this.#listener.saved(parcel, answer);
    } catch (cause) {
      const { code, retry, message } = /** @type {RoomError} */ (cause);
      if (retry) {
        if (code !== 'offline') this.#restingUntil = performance.now() + REST_MS;
        const reason = code === 'offline' ? 'The connection is lost' : message;
        return this.#listener.say(`${reason}. The take is kept, and will be sent again.`, 'error');
      }
      this.#refused(parcel, message);
    } finally {
      this.sending.delete(parcel);
    }
    this.#resend();
  }

  /**
   * A refused file is still where it came from, but a sung take exists nowhere else.
   * @param {Parcel} parcel
   * @param {string} message
   */
  #refused(parcel, message) {
    parcel.held = message;
    if (parcel.fields.filename) void unshelve(parcel);
    else this.#shelve(parcel);
    this.#listener.say('Not saved.', 'error');
  }

  /**
   * @param {Parcel} parcel
   * @param {number} sentBytes
   * @returns {Promise<Saved>}
   */
  async #upload({ token, audio, fields }, sentBytes) {
    const bytesAt = async (/** @type {number} */ offset) => {
      const part = audio.slice(offset, offset + CHUNK_BYTES);
      return { token, offset, data: 'size' in part ? await part.arrayBuffer() : part };
    };
    const progress = (/** @type {string} */ doing, /** @type {number} */ done) =>
      this.#listener.say(`${fields.name ?? fields.filename}: ${doing}, ${Math.round(100 * done)}%`);
    let offset = sentBytes;
    for (; sizeOf(audio) - offset > CHUNK_BYTES; offset += CHUNK_BYTES) {
      progress('sending', offset / sizeOf(audio));
      await this.#room.request({ type: 'chunk', ...(await bytesAt(offset)) });
    }
    const upload = { type: 'upload', ...fields, ...(await bytesAt(offset)) };
    return this.#room.request(upload, ({ doing, done }) => progress(doing, done));
  }
}
