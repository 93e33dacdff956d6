// A loop's tracks as Strudel signals.

import { LIVE } from '../live/terms.js';
import { modulo } from './numbers.js';
import { logOnce, strudel } from './strudel.js';

/** @typedef {{take: string, frames: import('../net/frames.js').Frames, seconds: number, tracks: Map<string, Track>}} Known */
/** @typedef {{values: Float32Array, low: number, high: number}} Track */

export class Signals {
  /** The tracks that were last fetched for each loop. @type {Map<string, Known[]>} */
  #known = new Map();
  /** @type {Set<string>} */
  #fetching = new Set();
  #room;
  #live;

  /**
   * @param {import('../net/room.js').Room} room
   * @param {import('../live/live.js').Live} live
   */
  constructor(room, live) {
    this.#live = live;
    this.#room = room;
    room.addEventListener('change', () => this.#known.forEach((_, name) => this.load(name)));
  }

  /** Fetch the tracks of a loop's first layer, now and whenever it changes. @param {string} name */
  async load(name) {
    const known = this.#known.get(name) ?? [];
    this.#known.set(name, known);
    const take = this.#room.loops.get(name)?.now?.layers[0].take;
    if (!take || this.#fetching.has(take) || known.some((old) => old.take === take)) return;
    this.#fetching.add(take);
    const description = await this.#room.describe(take).catch(() => undefined);
    this.#fetching.delete(take);
    if (!description) return;
    // The take before it plays on until the loop's next start.
    const { frames, duration_s: seconds } = description;
    this.#known.set(name, [{ take, frames, seconds, tracks: new Map() }, ...known.slice(0, 1)]);
  }

  /**
   * @param {unknown} loop
   * @param {unknown} track
   * @param {boolean} scaled from 0 to 1 between the track's extremes, or in its own unit
   */
  signal(loop, track, scaled) {
    for (const { value } of strudel.reify(loop).firstCycle())
      this.load(String(value).toLowerCase());
    return strudel
      .reify(loop)
      .innerBind((/** @type {unknown} */ name) =>
        strudel
          .reify(track)
          .innerBind((/** @type {string} */ trackName) =>
            strudel.signal((/** @type {unknown} */ cycle) =>
              this.#valueAt(String(name).toLowerCase(), trackName, Number(cycle), scaled),
            ),
          ),
      );
  }

  /** @type {(name: string, trackName: string, cycle: number, scaled: boolean) => number} */
  #valueAt(name, trackName, cycle, scaled) {
    if (name === LIVE) return this.#live.track(trackName, scaled);
    if (!this.#known.has(name)) this.load(name);
    const arrangement = this.#room.arrangementAt(name, cycle);
    const all = this.#known.get(name) ?? [];
    const known = all.find(({ take }) => take === arrangement?.layers[0].take) ?? all[0];
    if (!this.#room.loops.get(name)?.now) logOnce(`there is no loop "${name}" yet`, 'warning');
    if (!arrangement || !known) return 0;
    if (!known.frames.names.includes(trackName)) {
      logOnce(`there is no track "${trackName}"; try ${known.frames.names.join(', ')}`, 'error');
      return 0;
    }
    const { values, low, high } = trackOf(known, trackName);
    const position = modulo(cycle - arrangement.offset, arrangement.cycles) / arrangement.cycles;
    const value = values[known.frames.indexAt(position * known.seconds)];
    return scaled ? (value - low) / (high - low || 1) : value;
  }
}

/** @type {(known: Known, name: string) => Track} */
function trackOf({ frames, tracks }, name) {
  let track = tracks.get(name);
  if (!track) {
    const values = frames.track(name);
    const sorted = values.toSorted();
    track = { values, low: sorted[0], high: sorted[sorted.length - 1] };
    tracks.set(name, track);
  }
  return track;
}
