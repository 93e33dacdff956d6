// Cycles against the time of an AudioContext, and that time against the server's.

const RECENT_S = 1.5;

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

/** @type {{context: AudioContext, at: number, offset: number}[]} */
let readings = [];

/**
 * The server's time at which a context's audio leaves the speaker, minus its time in the context.
 * @param {AudioContext} context
 * @param {import('../net/room.js').Room} room
 */
export function serverOffset(context, room) {
  const at = performance.now() / 1000;
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  // A context that has played nothing yet has no timestamp.
  if (!contextTime || !performanceTime) return room.clock.offset + at - context.currentTime;
  // A single reading is off by however late the audio thread woke.
  readings = readings.filter((old) => old.context === context && old.at > at - RECENT_S);
  readings.push({ context, at, offset: performanceTime / 1000 - contextTime });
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
