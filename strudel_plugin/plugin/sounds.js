// `samples('samuel:...')`: which of Strudel's sounds are the room's loops.

import { LIVE } from '../live/terms.js';
import { log, strudel } from './strudel.js';
import { SAY } from './text.js';

export const PREFIX = 'samuel:';

/**
 * Other things that may follow the prefix. `make` gets the match, and gives the loops to load.
 * @type {{form: RegExp, make: (match: RegExpMatchArray, room: import('../net/room.js').Room) => Promise<string[]>}[]}
 */
export const MAKERS = [SAY];

/**
 * The scheduler's own events pass here in silence. The player sends them again with their voice.
 * @type {(time: number, value: {samuel?: import('./voice.js').Voice}, onended: () => void) => unknown}
 */
const trigger = (_, value, onended) => value.samuel?.connect(onended);

export class Sounds {
  #everything = false;
  /** The missing loops that the log has named. @type {Set<string>} */
  #missed = new Set();
  #room;

  /** @param {import('../net/room.js').Room} room */
  constructor(room) {
    this.#room = room;
    room.addEventListener('change', () => this.#registerAll());
  }

  /**
   * @param {string} address what `samples` was given
   * @returns {Promise<string[]>} the loops that it names
   */
  async load(address) {
    const rest = address.slice(PREFIX.length);
    /** @type {string[]} */
    let names = rest.toLowerCase().match(/[^\s,]+/g) ?? [];
    for (const { form, make } of MAKERS) {
      const match = rest.match(form);
      if (match) names = await make(match, this.#room);
    }
    this.#everything ||= !names.length;
    names = names.filter((name) => name !== LIVE);
    this.#registerAll();
    for (const name of names) {
      this.#register(name);
      this.#checkRecorded(name);
    }
    return names;
  }

  /** The loop that an event plays, if it plays one. @param {any} value */
  soundOf(value) {
    if (typeof value?.s !== 'string' || value.bank) return undefined;
    return strudel.getSound(value.s)?.onTrigger === trigger ? value.s.toLowerCase() : undefined;
  }

  /**
   * Whether Strudel should see an event. With the whole room loaded, a sound that it does not know
   * is a loop to come, and not an error to repeat on every beat.
   * @param {any} value
   */
  admits(value) {
    if (typeof value?.s !== 'string' || value.bank) return true;
    const awaited = this.#everything && !strudel.getSound(value.s);
    if (awaited || this.soundOf(value)) this.#checkRecorded(value.s.toLowerCase());
    return !awaited;
  }

  /** @param {string} name */
  #checkRecorded(name) {
    if (this.#room.loops.get(name)?.now) this.#missed.delete(name);
    else if (this.#room.connected && !this.#missed.has(name)) {
      this.#missed.add(name);
      log(`"${name}" is not recorded yet, and is silent until it is`, 'warning');
    }
  }

  #registerAll() {
    if (!this.#everything) return;
    for (const { name, now } of this.#room.loops.values()) if (now) this.#register(name);
  }

  /** @param {string} name */
  #register(name) {
    if (!this.soundOf({ s: name })) strudel.registerSound(name, trigger, { type: 'samuel' });
  }
}
