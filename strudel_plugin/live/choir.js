// The notes of `s("live")`. They are played as a loop's are, with the stream in place of renders.

import { Player } from '../plugin/player.js';
import { logOnce } from '../plugin/strudel.js';
import { tap } from './stream.js';
import { LIVE, LONGEST_DELAY_S, MAX_VOICES } from './terms.js';

const PLAN_AHEAD_S = LONGEST_DELAY_S + 0.2;
// A player's notes follow a sliding transport in steps that are shorter than this.
const SLACK_S = 0.01;

/**
 * @typedef {import('../plugin/renders.js').Order} Order
 * @typedef {{order: Order, due: number}} Need
 */

/** @type {import('../net/room.js').Arrangement} */
const ENDLESS = {
  cycles: 1,
  offset: 0,
  layers: [{ take: LIVE, duration_s: 0, author: '', model: '', text: null }],
};

/** @param {any} value an event's */
export const isLive = (value) =>
  typeof value?.s === 'string' && !value.bank && value.s.toLowerCase() === LIVE;

/** A lane's name ends in its number. @param {Order} order */
const slotOf = ({ lane }) => Number(lane.match(/\d+$/));

export class Choir {
  /** For each voice. @type {import('./plan.js').Line[][]} */
  #lines;
  #stream;
  #player;

  /**
   * @param {import('./stream.js').Stream} stream
   * @param {import('../plugin/host.js').Host} host
   */
  constructor(stream, host) {
    this.#stream = stream;
    this.#lines = stream.voices.map(() => []);
    const voices = stream.voices.map((node) => ({ source: () => tap(node) }));
    /** @type {any} The part of a session that a player uses. */
    const session = {
      context: stream.context,
      room: { arrangementAt: () => ENDLESS },
      renders: {
        get: (/** @type {Order} */ order) => voices[slotOf(order)],
        prepare: (/** @type {Need[]} */ needs) => this.#steer(needs),
        standIn: () => logOnce(`${LIVE} sings at most ${MAX_VOICES} notes at once`, 'warning'),
      },
    };
    this.#player = new Player(session, host, (value) => (isLive(value) ? LIVE : undefined));
  }

  /** @type {Player['tick']} */
  tick(timeline, horizon) {
    this.#player.tick(timeline, horizon);
  }

  update() {
    this.#player.update();
  }

  stop() {
    this.#player.stop();
    this.#lines = this.#lines.map(() => []);
    this.#stream.steer({ voices: [] });
  }

  /** @param {Need[]} needs */
  #steer(needs) {
    const timeline = /** @type {import('../plugin/timeline.js').Timeline} */ (
      this.#player.timeline
    );
    const now = this.#stream.context.currentTime;
    const near = needs.filter(({ due }) => due < now + PLAN_AHEAD_S);
    const dues = [...new Map(near.map(({ order, due }) => [order, due]))];
    this.#lines = this.#lines.map((old, slot) => {
      const fresh = dues
        .filter(([order]) => slotOf(order) === slot)
        .map(([{ request }, due]) => {
          const { cps, notes } = request;
          const origin = timeline.timeAt(Math.floor(timeline.cycleAt(due + SLACK_S)));
          return { origin, cps, notes };
        });
      // The player looks no further back than its latest tick, which may still lie ahead.
      const until = Math.min((fresh[0]?.origin ?? Infinity) - SLACK_S, timeline.time);
      return [
        ...old.filter(({ origin, cps }) => origin < until && origin + 1 / cps > now),
        ...fresh,
      ];
    });
    this.#stream.steer({ voices: this.#lines });
  }
}
