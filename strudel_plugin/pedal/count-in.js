/** @import { Timeline } from '../plugin/timeline.js' */

export const BEATS = 4;
const CLICK_S = 0.04;

/**
 * Clicks on every beat that is left before a cycle, the last one higher.
 * @param {AudioContext} context
 * @param {Timeline} timeline
 * @param {number} cycle
 * @returns {() => void} silences the clicks that are still to come
 */
export function countIn(context, timeline, cycle) {
  const output = new GainNode(context, { gain: 0.3 });
  output.connect(context.destination);
  for (let left = 1; timeline.timeAt(cycle - left / BEATS) > context.currentTime; left++) {
    const time = timeline.timeAt(cycle - left / BEATS);
    const tone = new OscillatorNode(context, { frequency: left === 1 ? 1760 : 1175 });
    const envelope = new GainNode(context);
    envelope.gain.setValueAtTime(1, time).exponentialRampToValueAtTime(0.001, time + CLICK_S);
    tone.connect(envelope).connect(output);
    tone.start(time);
    tone.stop(time + CLICK_S);
  }
  return () => output.disconnect();
}
