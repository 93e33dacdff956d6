// `vocode`: finds the events that are carriers, and gives each call of it a vocoder and a mouth.

import { BLENDED } from '../plugin/controls.js';
import { modulo, same } from '../plugin/numbers.js';
import { CURVE_STEPS } from '../plugin/phrases.js';
import { read } from '../plugin/reading.js';
import { logOnce, strudel } from '../plugin/strudel.js';
import { LIVE, MAX_CARRIERS } from './terms.js';
import { Vocoder } from './vocoder.js';

/**
 * @typedef {import('../plugin/strudel.js').Hap} Hap
 * @typedef {import('../plugin/timeline.js').Timeline} Timeline
 */

/** @param {() => void} onUse */
export function addVocode(onUse) {
  /** @type {(mouth: unknown) => (carrier: any) => unknown} */
  strudel.vocode = (mouth) => (carrier) => carrier.vocode(mouth);
  strudel.Pattern.prototype.vocode = function (/** @type {unknown} */ mouth = LIVE) {
    onUse();
    const names = strudel.reify(mouth);
    // `every` and its like make this call again for each query, so a call is known by its place.
    const [first] = names.queryArc(0, 1);
    const vocoder = `${first?.value} ${first?.context.locations?.[0]?.start}`;
    return this.set(
      names.fmap((/** @type {unknown} */ name) => ({
        vocode: String(name).toLowerCase(),
        vocoder,
      })),
    );
  };
}

/** A loop and the live voice come from the server already, and cannot be sent there in time. @param {any} value */
const isVoice = ({ s, bank }) =>
  !bank && typeof s === 'string' && strudel.getSound(s)?.data?.type === 'samuel';

/** @param {any} value an event's */
export function isCarrier(value) {
  if (value?.vocode === undefined) return false;
  if (isVoice(value))
    logOnce(`"${value.s}" is a voice and cannot be a carrier; try pitchFrom`, 'error');
  return !isVoice(value);
}

/** @type {(value: import('../plugin/strudel.js').Value, suffix: string) => object} */
const mouthControls = (value, suffix) =>
  Object.fromEntries(
    Object.entries(BLENDED)
      .filter(([name]) => value[name + suffix] != null)
      .map(([name, field]) => [field, Number(value[name + suffix])]),
  );

export class Vocoders {
  /** The scheduler's last horizon, and how far past it the pattern has been read. */
  #last = { horizon: NaN, read: NaN };
  #all;
  #stream;
  #room;
  #hearsMicrophone;

  /**
   * @param {import('./stream.js').Stream} stream
   * @param {import('../net/room.js').Room} room
   * @param {() => boolean} hearsMicrophone says why not, if not
   */
  constructor(stream, room, hearsMicrophone) {
    this.#all = stream.carriers.map((_, slot) => new Vocoder(stream, slot));
    this.#stream = stream;
    this.#room = room;
    this.#hearsMicrophone = hearsMicrophone;
  }

  /**
   * @param {import('../plugin/strudel.js').Pattern} pattern
   * @param {Timeline} timeline
   * @param {number} horizon
   */
  tick(pattern, timeline, horizon) {
    const { cps } = timeline;
    const from = same(timeline.cycle, this.#last.horizon) ? this.#last.read : timeline.cycle;
    const to = Math.max(from, horizon + this.#stream.delayS * cps);
    this.#last = { horizon, read: to };
    /** @type {Hap[]} */
    const haps =
      to > from
        ? read({ steps: CURVE_STEPS }, () => pattern.queryArc(from, to, { _cps: cps }))
        : [];
    const fragments = haps.filter((hap) => hap.whole && isCarrier(hap.value));
    fragments.sort((a, b) => a.part.begin - b.part.begin);

    for (const together of Map.groupBy(
      fragments,
      (hap) => `${hap.value.vocoder} ${Number(hap.part.begin)}`,
    ).values()) {
      const { value, part } = together[0];
      const time = timeline.timeAt(Number(part.begin));
      const chord = together.filter((hap) => hap.hasOnset());
      const vocoder =
        this.#all.find(({ owner }) => owner === value.vocoder) ??
        (chord.length ? this.#claim(value.vocoder, time) : undefined);
      vocoder?.steps.push({ time, ...this.#mouth(value, Number(part.begin), cps) });
      if (chord.length) vocoder?.play(chord, time, cps);
    }
    this.#all.forEach((vocoder) => vocoder.tidy());
    this.#stream.steer({ carriers: this.#all.map(({ steps }) => steps) });
  }

  stop() {
    this.#last = { horizon: NaN, read: NaN };
    this.#all.forEach((vocoder) => vocoder.stop());
  }

  /** The one that has been idle for longest. @type {(owner: unknown, time: number) => Vocoder | undefined} */
  #claim(owner, time) {
    const idlest = this.#all.reduce((best, each) => (each.until < best.until ? each : best));
    if (idlest.until < time + 1e-3) return Object.assign(idlest, { owner });
    logOnce(`at most ${MAX_CARRIERS} vocoders play at once`, 'warning');
  }

  /** @type {(value: import('../plugin/strudel.js').Value, cycle: number, cps: number) => object} */
  #mouth(value, cycle, cps) {
    const note = { controls: mouthControls(value, ''), blend: mouthControls(value, 'Blend') };
    if (value.vocode === LIVE) return this.#hearsMicrophone() ? { note } : {};
    const loop = this.#room.arrangementAt(value.vocode, cycle);
    if (!loop) {
      logOnce(`there is no loop "${value.vocode}" to vocode with yet`, 'warning');
      return {};
    }
    const position = modulo(cycle - loop.offset, loop.cycles) / loop.cycles;
    return {
      note,
      playhead: { take: loop.layers[0].take, position, turnsPerS: cps / loop.cycles },
    };
  }
}
