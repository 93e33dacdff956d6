// Strudel's two schedulers behind one interface. All that depends on their insides is here.

import { clamp } from './numbers.js';

// NeoCyclist's estimate of its worker's clock may move this far per tick, which covers real drift.
const STEADY_STEP_S = 2e-5;
// Further off than this, the audio has been suspended, and there is no beat to keep.
const LOST_S = 0.5;

/**
 * Each tick of a scheduler queries the pattern from where the last one ended. These are called
 * between ticks.
 * @typedef {object} Gearbox
 * @property {(cycle: number) => number | undefined} timeAt when the latest tick would have scheduled a cycle
 * @property {(cycles: number) => void} slide move the count without skipping or repeating an event
 * @property {(cycles: number) => void} jump move the count, and go on from there
 * @property {() => void} [steady] until the next stop, make no sudden corrections of its own
 */

/** @type {(scheduler: any) => Gearbox} */
function cyclist(scheduler) {
  return {
    timeAt(cycle) {
      // The tempo has changed, and the next tick will count from a new origin.
      if (scheduler.num_ticks_since_cps_change === 0) return undefined;
      const seconds = (cycle - scheduler.num_cycles_at_cps_change) / scheduler.cps;
      return seconds + scheduler.seconds_at_cps_change + scheduler.latency;
    },
    slide(cycles) {
      scheduler.num_cycles_at_cps_change += cycles;
    },
    jump(cycles) {
      scheduler.num_cycles_at_cps_change += cycles;
      scheduler.lastBegin += cycles;
      scheduler.lastEnd += cycles;
    },
  };
}

/** Its ticks come from a worker that other tabs share, so they are moved on arrival. @type {typeof cyclist} */
function neoCyclist(scheduler) {
  const receive = scheduler.channel.onmessage;
  let shift = 0;
  let pendingSlide = 0;
  // It corrects that estimate every 2 s, in a step that a busy page makes tens of milliseconds.
  const { collator } = scheduler;
  const estimate = collator.calculateOffset.bind(collator);
  let isSteady = false;
  let offset = 0;
  collator.calculateOffset = (/** @type {number} */ time) => {
    isSteady &&= collator.offsetTime != null;
    const step = estimate(time) - offset;
    const holds = isSteady && Math.abs(step) < LOST_S;
    return (offset += holds ? clamp(step, -STEADY_STEP_S, STEADY_STEP_S) : step);
  };
  scheduler.channel.onmessage = (/** @type {MessageEvent} */ { data }) => {
    const { begin, end, cycle } = data.payload;
    // The worker counts from 0 again after every stop.
    if (begin === 0) shift = pendingSlide = 0;
    const payload = { ...data.payload, begin: begin + shift };
    shift += pendingSlide;
    pendingSlide = 0;
    receive({ data: { ...data, payload: { ...payload, end: end + shift, cycle: cycle + shift } } });
  };
  return {
    timeAt: (cycle) =>
      (cycle - scheduler.cycle) / scheduler.cps +
      scheduler.time_at_last_tick_message +
      scheduler.latency,
    slide: (cycles) => (pendingSlide += cycles),
    jump: (cycles) => (shift += cycles),
    steady: () => (isSteady = true),
  };
}

/** Undefined for a scheduler that is neither. @type {(scheduler: any) => Gearbox | undefined} */
export function gearboxOf(scheduler) {
  if ('num_ticks_since_cps_change' in scheduler) return cyclist(scheduler);
  if ('time_at_last_tick_message' in scheduler) return neoCyclist(scheduler);
}
