// What the server says about a room, kept up to date. See docs/protocol.md.

import { Connection } from './connection.js';
import { Frames } from './frames.js';
import { ServerClock } from './server-clock.js';

const KEPT_DESCRIPTIONS = 64;

/**
 * @typedef {import('./connection.js').Message} Message
 * @typedef {{take: string, duration_s: number, author: string, model: string, text: string | null}} Layer
 * @typedef {{cycles: number, offset: number, layers: Layer[]}} Arrangement
 * @typedef {{name: string, version: number, now: Arrangement | null, before: Arrangement | null,
 *   from_cycle: number | null, can_undo: boolean, can_redo: boolean, draft: boolean}} Loop
 * @typedef {{id: number, name: string, listen_only: boolean, recording: string | null}} Peer
 * @typedef {{duration_s: number, syllables: number[][], frames: Frames}} Description
 */

/** Fires `change` when any of its fields has changed. */
export class Room extends EventTarget {
  connected = false;
  /** The link no longer opens the room, so the connection will not come back. */
  keyChanged = false;
  /** The server's `welcome`, from the latest connection. @type {Message | undefined} */
  welcome;
  /** By name, deleted ones included. A new map whenever one changes. @type {Map<string, Loop>} */
  loops = new Map();
  /** @type {Peer[]} */
  peers = [];
  /** The peers whose transports are running. @type {number[]} */
  players = [];
  /** On the server's clock. */
  timeline = { cps: 0.5, cycle: 0, time: 0 };
  clock = new ServerClock();

  #hello = { type: 'hello', name: '', client: crypto.getRandomValues(new Uint32Array(4)).join('') };
  /** @type {Map<string, Promise<Description>>} */
  #descriptions = new Map();
  #connection;

  /** @param {URL} url the room's link */
  constructor(url) {
    super();
    this.url = url;
    /** Resolves once the first attempt to connect has succeeded or failed. */
    this.ready = new Promise((resolve) => this.addEventListener('change', resolve, { once: true }));
    this.#connection = new Connection(new URL('ws', url).href.replace(/^http/, 'ws'), {
      onMessage: (message) => this.#receive(message),
      onClose: (keyChanged) => {
        this.clock.stop();
        this.connected = false;
        this.keyChanged = keyChanged;
        this.players = [];
        this.#changed();
      },
    });
  }

  /** Whether someone else's transport is running, so that ours has to follow the room's. */
  get othersPlay() {
    return this.connected && this.players.some((peer) => peer !== this.welcome?.peer);
  }

  /**
   * Rejects with a RoomError.
   * @param {Message} message
   * @param {(progress: Message) => void} [onProgress]
   */
  request(message, onProgress) {
    return this.#connection.request(message, onProgress);
  }

  /** A request that needs no answer, and is made again after a lost connection. @param {Message} message */
  tell(message) {
    return this.request(message).catch(() => {});
  }

  /** The name that the other peers see. @param {string} name */
  introduce(name) {
    this.#hello.name = name;
    this.tell(this.#hello);
  }

  /**
   * What a loop plays in a cycle, or null for silence.
   * @param {string} name
   * @param {number} cycle
   */
  arrangementAt(name, cycle) {
    const loop = this.loops.get(name);
    if (!loop) return null;
    return loop.from_cycle != null && cycle < loop.from_cycle ? loop.before : loop.now;
  }

  /** A layer's tracks and syllables. @param {string} take */
  describe(take) {
    let description = this.#descriptions.get(take);
    if (!description) {
      description = this.request({ type: 'describe', take }).then((answer) => ({
        duration_s: answer.duration_s,
        syllables: answer.syllables,
        frames: new Frames(answer),
      }));
      description.catch(() => this.#descriptions.delete(take));
      const [oldest] = this.#descriptions.keys();
      if (this.#descriptions.size >= KEPT_DESCRIPTIONS) this.#descriptions.delete(oldest);
      this.#descriptions.set(take, description);
    }
    return description;
  }

  close() {
    this.#connection.close();
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === 'welcome') this.#greet(message);
    else if (message.type === 'peers') this.peers = message.peers;
    else if (message.type === 'clock') {
      this.timeline = message.timeline;
      this.players = message.players;
    } else if (message.type === 'loops') {
      this.loops = new Map(message.loops.map((/** @type {Loop} */ loop) => [loop.name, loop]));
    }
    if (this.connected) this.#changed();
  }

  /** @param {Message} welcome */
  async #greet(welcome) {
    this.welcome = welcome;
    this.tell(this.#hello);
    // The rest of the opening messages arrive before the answers to these pings.
    await this.clock.start(
      () => this.request({ type: 'ping' }),
      () => this.#connection.reopen(),
    );
    this.connected = true;
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event('change'));
  }
}
