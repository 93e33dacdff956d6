// The room's websocket: requests with answers, messages from the server, and reconnecting.

import { decode, encode } from './msgpack.js';

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 2000;
const KEY_CHANGED = 4403;

/** @typedef {{type: string, [field: string]: any}} Message */

/** Why a request failed, in words for a person. `retry` says whether it may succeed later. */
export class RoomError extends Error {
  /**
   * @param {string} message
   * @param {'offline' | 'refused'} code
   * @param {boolean} retry
   */
  constructor(message, code, retry) {
    super(message);
    this.code = code;
    this.retry = retry;
  }
}

const offline = () => new RoomError('the connection to the room is down', 'offline', true);

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<number, {resolve: (answer: Message) => void, reject: (error: Error) => void, onProgress?: (progress: Message) => void}>} */
  #waiting = new Map();
  #lastId = 0;
  #retryMs = FIRST_RETRY_MS;
  #retryTimer = 0;
  #url;
  #listener;

  /**
   * @param {string} url
   * @param {{onMessage: (message: Message) => void, onClose: (keyChanged: boolean) => void}} listener
   */
  constructor(url, listener) {
    this.#url = url;
    this.#listener = listener;
    this.#open();
  }

  /**
   * @param {Message} message
   * @param {(progress: Message) => void} [onProgress]
   * @returns {Promise<Message>}
   */
  request(message, onProgress) {
    return new Promise((resolve, reject) => {
      if (this.#socket?.readyState !== WebSocket.OPEN) throw offline();
      const id = ++this.#lastId;
      this.#socket.send(encode({ ...message, id }));
      this.#waiting.set(id, { resolve, reject, onProgress });
    });
  }

  /** Give up on this socket, without waiting for a server that may be gone, and open another. */
  reopen() {
    this.close();
    this.#retryTimer = setTimeout(() => this.#open(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  close(keyChanged = false) {
    clearTimeout(this.#retryTimer);
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = undefined;
    for (const { reject } of this.#waiting.values()) reject(offline());
    this.#waiting.clear();
    this.#listener.onClose(keyChanged);
  }

  #open() {
    this.#socket = new WebSocket(this.#url);
    this.#socket.binaryType = 'arraybuffer';
    this.#socket.onmessage = ({ data }) => this.#receive(decode(data));
    this.#socket.onclose = ({ code }) => (code === KEY_CHANGED ? this.close(true) : this.reopen());
  }

  /** @param {Message} message */
  #receive(message) {
    this.#retryMs = FIRST_RETRY_MS;
    const asker = this.#waiting.get(message.id);
    if (!asker) return this.#listener.onMessage(message);
    if (message.type === 'progress') return asker.onProgress?.(message);
    this.#waiting.delete(message.id);
    if (message.type !== 'error') asker.resolve(message);
    else asker.reject(new RoomError(message.message, 'refused', Boolean(message.retry)));
  }
}
