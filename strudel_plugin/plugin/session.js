// This page's place in the room: what the plugin, the pedal and the studio share.

import { Room } from '../net/room.js';
import { heardAt } from './heard.js';
import { orderOf, Renders } from './renders.js';
import { layerRequests } from './requests.js';
import { log, strudel } from './strudel.js';
import { roomTimeline } from './timeline.js';

export class Session {
  log = log;
  /** Whether renders should bring their tracks, which `heardAt` needs. */
  wantsTracks = false;
  /** Set once the page's Strudel has imported the plugin. @type {import('./player.js').Player | undefined} */
  player;
  /** Likewise. @type {import('../live/live.js').Live | undefined} */
  live;
  renders = new Renders(this, () => this.player?.update());
  /** @type {AudioContext | undefined} */
  #ownContext;

  /** @param {URL} url the room's link */
  constructor(url) {
    this.room = new Room(url);
  }

  /** Strudel's, on a page that has loaded it. @returns {AudioContext} */
  get context() {
    return (
      this.#ownContext ?? strudel.getAudioContext?.() ?? (this.#ownContext = new AudioContext())
    );
  }

  get cps() {
    return (this.player?.timeline ?? this.room.timeline).cps;
  }

  /** Whether this page's Strudel is running. */
  get playing() {
    return this.player?.timeline !== undefined;
  }

  /** This page's transport if it runs, else the room's if anyone plays, else null. */
  timeline() {
    const own = this.player?.timeline;
    return own ?? (this.room.othersPlay ? roomTimeline(this.context, this.room) : null);
  }

  /**
   * A cycle of a loop with no overrides: a render for each layer, and none if it is silent there.
   * @param {string} name
   * @param {number} cycle
   * @param {number} cps
   */
  render(name, cycle, cps) {
    const loop = this.room.arrangementAt(name, cycle);
    const requests = loop ? layerRequests(loop, cycle, cps, [{ begin: -1, end: 2 }]) : [];
    const due = this.context.currentTime;
    return Promise.all(requests.map((request) => this.renders.fetch(orderOf(request, name), due)));
  }

  /** Whether the running pattern uses a loop about now. @param {string} name */
  isPlayed(name) {
    return this.player?.score.uses(name) ?? false;
  }

  /** @param {number} time in the context */
  heardAt(time) {
    return heardAt(this.player?.voices.values() ?? [], time);
  }
}

export const session = new Session(new URL('..', import.meta.url));
