import {
  CALIBRATION_S,
  calibrationSound,
  matchSweeps,
  monoBuffer,
  roundTrip,
} from './calibration.js';
import { recall, remember } from './settings.js';
import { outputLatency } from '../plugin/timeline.js';

/** @import { Microphone } from './microphone.js' */

/** How much later than the beat a singer's voice reaches the tape, remembered per device. */
export class Latency {
  #microphone;

  /** @param {Microphone} microphone */
  constructor(microphone) {
    this.#microphone = microphone;
  }

  /** @returns {number | null} */
  get measuredS() {
    return recall(`round trip:${this.#microphone.route}`, null);
  }

  get nudgeS() {
    return recall(`nudge:${this.#microphone.route}`, 0);
  }

  set nudgeS(seconds) {
    remember(`nudge:${this.#microphone.route}`, seconds);
  }

  /** The measured round trip, or else what the browser reports, before the nudge. */
  get roundTripS() {
    const { context, settings } = this.#microphone;
    const reportedS = context.baseLatency + outputLatency(context) + (settings.latency ?? 0);
    return this.measuredS ?? reportedS;
  }

  get seconds() {
    return this.roundTripS + this.nudgeS;
  }

  /** Plays the calibration sound into the open microphone. Rejects with a message for the user. */
  async calibrate() {
    const { context, route } = this.#microphone;
    const { sampleRate } = context;
    const buffer = monoBuffer(calibrationSound(sampleRate), sampleRate);
    const source = new AudioBufferSourceNode(context, { buffer });
    const start = context.currentTime + 0.3;
    source.connect(context.destination);
    source.start(start);
    const tape = await this.#microphone.reach(start + CALIBRATION_S);
    const heard = tape.read(start, start + CALIBRATION_S);
    const measured = roundTrip(await matchSweeps(heard, sampleRate), sampleRate);
    if (measured === null) {
      throw new Error(
        'The microphone did not hear the chirps. Turn the speakers up or hold the headphones to it, then calibrate again.',
      );
    }
    remember(`round trip:${route}`, measured);
    this.nudgeS = 0;
    return measured;
  }
}
