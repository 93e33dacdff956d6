// Cycles against the time of an AudioContext, and that time against the server's.

const RECENT_S = 1.5;
const STARTED_S = 0.2;

/** `cycle` is scheduled at `time`. */
export class Timeline {
  /**
   * @param {number} cps
   * @param {number} cycle
   * @param {number} time
   */
  constructor(cps, cycle, time) {
    this.cps = cps;
    this.cycle = cycle;
    this.time = time;
  }

  /** @param {number} time */
  cycleAt(time) {
    return this.cycle + (time - this.time) * this.cps;
  }

  /** @param {number} cycle */
  timeAt(cycle) {
    return this.time + (cycle - this.cycle) / this.cps;
  }
}

// Asking Firefox 153 can deadlock the tab with its audio thread, so it gets a typical value.
const FIREFOX_OUTPUT_LATENCY_S = 0.04;
const isFirefox = () => navigator.userAgent.includes('Firefox/');

/** @param {AudioContext} context */
export const outputLatency = (context) =>
  isFirefox() ? FIREFOX_OUTPUT_LATENCY_S : (context.outputLatency ?? 0);

/** Whether a context has run for long enough to know its latency. @param {AudioContext} context */
export const isSounding = (context) =>
  context.state === 'running' && context.currentTime > STARTED_S;

/** @type {{context: AudioContext, at: number, offset: number}[]} */
let readings = [];

/**
 * The server's time at which a context's audio leaves the speaker, minus its time in the context.
 * @param {AudioContext} context
 * @param {import('../net/room.js').Room} room
 */
export function serverOffset(context, room) {
  const at = performance.now() / 1000;
  const guessed = at - context.currentTime + outputLatency(context);
  if (!isSounding(context)) return room.clock.offset + guessed;
  const { contextTime, performanceTime } = isFirefox() ? {} : context.getOutputTimestamp();
  const offset = contextTime && performanceTime ? performanceTime / 1000 - contextTime : guessed;
  // A single reading is off by however late the audio thread woke.
  readings = readings.filter((old) => old.context === context && old.at > at - RECENT_S);
  readings.push({ context, at, offset });
  const offsets = readings.map(({ offset }) => offset).sort((a, b) => a - b);
  return room.clock.offset + offsets[offsets.length >> 1];
}

/**
 * The room's clock, in a context's time.
 * @param {AudioContext} context
 * @param {import('../net/room.js').Room} room
 */
export function roomTimeline(context, room) {
  const { cps, cycle, time } = room.timeline;
  return new Timeline(cps, cycle, time - serverOffset(context, room));
}
