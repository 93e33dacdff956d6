import { Audition } from './audition.js';
import { plural, sentence } from './dom.js';
import { Latency } from './latency.js';
import { Microphone } from './microphone.js';
import { newToken, Outbox } from './outbox.js';
import { Recorder } from './recorder.js';
import { wholePasses } from './recording.js';
import { recall } from './settings.js';
import { Transport } from './transport.js';

/** @import { Session } from '../plugin/session.js' */

const TAPE_MARGIN_S = 10;
const USUAL_CYCLES = 4;

/** @typedef {keyof typeof COMMANDS} CommandName */

/**
 * Everything that a button, key or switch can ask for.
 * @satisfies {Record<string, (pedal: Pedal, action: Event, time?: number) => unknown>}
 */
const COMMANDS = {
  record: (pedal, action, time) => pedal.toggleTake(false, action, time),
  overdub: (pedal, action, time) => pedal.toggleTake(true, action, time),
  pedal: (pedal, action, time) => pedal.toggleTake(true, action, time),
  keep: (pedal, action) => pedal.keep(action),
  arm: ({ microphone }, action) =>
    microphone.stream ? microphone.close() : microphone.open(action),
  play: (pedal) => pedal.audition.toggle(pedal.name),
  undo: (pedal) => (pedal.recorder.current ? pedal.recorder.cancel() : pedal.edit('undo')),
  redo: (pedal) => pedal.edit('redo'),
  halve: (pedal) => pedal.edit('halve'),
  double: (pedal) => pedal.edit('double'),
  delete: (pedal) => pedal.edit('delete'),
  calibrate: (pedal, action) => pedal.calibrate(action),
};

const EDITS = {
  undo: 'Undone.',
  redo: 'Redone.',
  halve: 'Halved.',
  double: 'Doubled.',
  delete: 'Deleted. Undo brings it back.',
};

/** A name as the server keeps it. @param {string} name */
export const tidy = (name) => name.trim().toLowerCase().normalize();

/** The looper behind the panel. Fires `change` when its loop or its message changes. */
export class Pedal extends EventTarget {
  /** The loop that the commands act on. */
  name = 'take1';
  /** @type {number | null} the length of the next take; null records until stopped */
  cycles = recall('cycles', { count: USUAL_CYCLES }).count;
  message = { text: '', tone: 'info' };
  #calibrating = false;

  /**
   * @param {Session} session
   * @param {AbortSignal} signal ends it
   */
  constructor(session, signal) {
    super();
    this.session = session;
    this.room = session.room;
    this.transport = new Transport(session);
    this.microphone = new Microphone(
      () => session.context,
      () => this.longestTakeS + TAPE_MARGIN_S,
    );
    this.latency = new Latency(this.microphone);
    this.outbox = new Outbox(this.room, this, signal);
    /** @type {Recorder} */
    this.recorder = new Recorder(this);
    /** @type {Audition} */
    this.audition = new Audition(this, signal);
    this.microphone.addEventListener('lost', () =>
      this.say('The microphone was unplugged or taken away. The loop is as it was.', 'error'),
    );
    signal.addEventListener('abort', () => this.microphone.close());
  }

  /** @returns {number} */
  get longestTakeS() {
    return this.room.welcome?.limits.take_s ?? 0;
  }

  get loop() {
    return this.room.loops.get(this.name);
  }

  get state() {
    const { current, busy } = this.recorder;
    if (this.#calibrating) return 'calibrating';
    if (current && this.transport.time < current.recording.from) return 'counting';
    if (current) return current.overdub ? 'overdubbing' : 'recording';
    return busy || this.outbox.sending.size ? 'saving' : 'idle';
  }

  /** @param {string} name */
  select(name) {
    this.name = tidy(name);
    this.dispatchEvent(new Event('change'));
  }

  /**
   * @param {string} text
   * @param {'info' | 'error'} [tone]
   */
  say(text, tone = 'info') {
    this.message = { text: tone === 'error' ? sentence(text) : text, tone };
    this.dispatchEvent(new Event('change'));
  }

  /**
   * Runs some work for the user, who is told if it fails.
   * @param {() => unknown} work
   */
  async attempt(work) {
    try {
      await work();
    } catch (error) {
      this.say(/** @type {Error} */ (error).message, 'error');
    }
  }

  /**
   * @param {CommandName} command
   * @param {Event} action the click, key or MIDI message
   * @param {number} [time] of the press, if that was earlier
   * @returns {Promise<void>}
   */
  run(command, action, time) {
    return this.attempt(() => COMMANDS[command](this, action, time));
  }

  /**
   * Starts a take, or ends the one that is running.
   * @param {boolean} layer overdub, if there is a loop to add to
   * @param {Event} action
   * @param {number} [time]
   */
  async toggleTake(layer, action, time) {
    if (this.recorder.current) return this.recorder.stop(time ?? this.transport.time);
    const wasArmed = await this.#arm(action);
    if (this.recorder.current) return;
    const under = layer ? this.loop?.now : null;
    const pressed = (wasArmed && time) || this.transport.time;
    this.recorder.start(under ? wholePasses(under.cycles) : this.cycles, Boolean(under), pressed);
    this.say('');
  }

  /** @param {Event} action */
  async keep(action) {
    const cycles = this.cycles ?? USUAL_CYCLES;
    if (await this.#arm(action)) this.recorder.keep(cycles, this.transport.time);
    else
      this.say(
        `The microphone is armed now. Sing, then press again to keep ${plural(cycles, 'cycle')}.`,
      );
  }

  /** @param {File[]} files each becomes a loop, named after it */
  importFiles(files) {
    this.#checkMayRecord();
    for (const audio of files) {
      const fields = { filename: audio.name, cps: this.session.cps };
      void this.outbox.post({ token: newToken(), audio, fields });
    }
  }

  /** @param {keyof typeof EDITS} operation */
  async edit(operation) {
    await this.room.request({ type: 'edit', name: this.name, operation });
    this.say(EDITS[operation]);
  }

  /** @param {string} newName */
  async rename(newName) {
    const to = tidy(newName);
    const wasHeard = this.audition.has(this.name);
    await this.room.request({ type: 'rename', name: this.name, to });
    this.say(`${this.name} is now ${to}.`);
    if (wasHeard) this.audition.play(to);
    this.select(to);
  }

  /** @param {Event} action */
  async calibrate(action) {
    if (this.recorder.busy) throw new Error('Finish the take before calibrating.');
    await this.#arm(action);
    this.#calibrating = true;
    this.say('Listening for five chirps. Stay quiet.');
    const seconds = await this.latency.calibrate().finally(() => (this.#calibrating = false));
    this.say(
      `The round trip is ${(1000 * seconds).toFixed(1)} ms, and is remembered for this device.`,
    );
  }

  /**
   * Lets the singer hear a loop that no pattern plays, unless this page is only the jam's microphone.
   * @param {string} name
   * @param {number} fromTime
   */
  monitor(name, fromTime) {
    const onlyAMicrophone = this.session.timeline() && !this.session.playing;
    if (!onlyAMicrophone) this.audition.play(name, fromTime);
  }

  /**
   * @param {import('./outbox.js').Parcel} parcel
   * @param {import('./outbox.js').Saved} answer
   */
  saved({ fields }, { name, cycles }) {
    const moved = fields.name && name !== fields.name;
    const clash = moved ? ` Someone else has just recorded ${fields.name}.` : '';
    if (fields.filename || (moved && this.name === fields.name)) this.select(name);
    this.say(`Saved ${name}: ${plural(cycles, 'cycle')}.${clash}`);
  }

  #checkMayRecord() {
    if (!this.room.welcome)
      throw new Error('The room has not answered yet. Is its server running?');
    if (this.room.welcome.listen_only) throw new Error('This link can listen, but not record.');
  }

  /**
   * Opens the microphone, and tells whether it was open already.
   * @param {Event} action
   */
  async #arm(action) {
    this.#checkMayRecord();
    if (this.#calibrating) throw new Error('Wait for the calibration to end.');
    const wasArmed = Boolean(this.microphone.stream);
    await this.microphone.open(action);
    return wasArmed;
  }
}
