// Strudel's two schedulers behind one interface. All that depends on their insides is here.

/**
 * Each tick of a scheduler queries the pattern from where the last one ended. These are called
 * between ticks.
 * @typedef {object} Gearbox
 * @property {(cycle: number) => number | undefined} timeAt when the latest tick would have scheduled a cycle
 * @property {(cycles: number) => void} slide move the count without skipping or repeating an event
 * @property {(cycles: number) => void} jump move the count, and go on from there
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
  };
}

/** Undefined for a scheduler that is neither. @type {(scheduler: any) => Gearbox | undefined} */
export function gearboxOf(scheduler) {
  if ('num_ticks_since_cps_change' in scheduler) return cyclist(scheduler);
  if ('time_at_last_tick_message' in scheduler) return neoCyclist(scheduler);
}
