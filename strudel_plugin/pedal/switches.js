import {
  DEFAULT_BINDINGS,
  isMidi,
  isTypingKey,
  keyTrigger,
  midiTrigger,
  rebind,
} from './bindings.js';
import { recall, remember } from './settings.js';

/** @import { Binding, Command } from './bindings.js' */
/** @import { Pedal } from './pedal.js' */

const HOLD_MS = 700;
const RELEASE_WAIT_MS = 1500;

/** Runs the pedal from keys and MIDI, and learns new ones. */
export class Switches {
  /** @type {Binding[]} */
  bindings = recall('bindings', DEFAULT_BINDINGS);
  /** @type {Command | null} */
  learning = null;
  /** The MIDI switch that was just learnt, while its release may still come. */
  #justLearnt = { trigger: '', timeStamp: 0 };
  /** @type {Map<string, (event: Event) => void>} what to do when each pressed switch comes up */
  #releases = new Map();
  #hearsMidi = false;
  #pedal;
  #signal;

  /**
   * @param {Pedal} pedal
   * @param {Iterable<Window>} windows where keys are heard
   * @param {AbortSignal} signal
   */
  constructor(pedal, windows, signal) {
    this.#pedal = pedal;
    this.#signal = signal;
    for (const view of windows) {
      view.addEventListener('keydown', (event) => this.#keyDown(event), { capture: true, signal });
      view.addEventListener('keyup', (event) => this.#up(event.code, event), {
        capture: true,
        signal,
      });
    }
    if (this.bindings.some(({ trigger }) => isMidi(trigger))) this.#listenToMidi();
  }

  /** @param {Command | null} command to be run by the next key or MIDI switch */
  learn(command) {
    this.learning = command;
    if (command) this.#listenToMidi();
  }

  reset() {
    this.#save(DEFAULT_BINDINGS);
  }

  /** @param {Binding[]} bindings */
  #save(bindings) {
    remember('bindings', (this.bindings = bindings));
    this.learn(null);
  }

  #listenToMidi() {
    const listen = async () => {
      const access = await navigator.requestMIDIAccess();
      const onMessage = (/** @type {MIDIMessageEvent} */ event) => this.#midiMessage(event);
      const attach = () =>
        access.inputs.forEach((input) => {
          input.addEventListener('midimessage', onMessage, { signal: this.#signal });
          void input.open();
        });
      access.addEventListener('statechange', attach, { signal: this.#signal });
      attach();
    };
    if (this.#hearsMidi) return;
    this.#hearsMidi = true;
    listen().catch(() => {
      this.#hearsMidi = false;
      this.#pedal.say('This browser gave no access to MIDI. Keys still work.', 'error');
    });
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const trigger = keyTrigger(event);
    if (!trigger || trigger.endsWith('Tab')) return;
    const binding = this.bindings.find((bound) => bound.trigger === trigger);
    const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
    const typing = target.isContentEditable || target.matches?.('input, textarea, select');
    if (!this.learning && (!binding || (typing && isTypingKey(trigger)))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (this.learning && trigger === 'Escape') this.learn(null);
    else if (this.learning) this.#save(rebind(this.bindings, { trigger, command: this.learning }));
    else if (binding) this.#down(event.code, binding.command, event);
  }

  /** @param {MIDIMessageEvent} event */
  #midiMessage(event) {
    const message = midiTrigger(event.data ?? []);
    if (!message) return;
    const { trigger, down } = message;
    const { timeStamp } = event;
    const binding = this.bindings.find((bound) => bound.trigger === trigger);
    const isNote = trigger.includes('note');
    if (this.learning && (down || !isNote)) {
      this.#justLearnt = { trigger, timeStamp };
      this.#save(rebind(this.bindings, { trigger, command: this.learning, latching: !isNote }));
    } else if (!binding) {
      return;
    } else if (!down && this.#releasesJustLearnt(trigger, timeStamp)) {
      this.#save(rebind(this.bindings, { ...binding, latching: false }));
    } else if (binding.latching) {
      this.#down(trigger, binding.command, event);
      this.#up(trigger, event);
    } else if (down) {
      this.#down(trigger, binding.command, event);
    } else {
      this.#up(trigger, event);
    }
  }

  /**
   * @param {string} trigger
   * @param {number} timeStamp
   */
  #releasesJustLearnt(trigger, timeStamp) {
    const learnt = this.#justLearnt;
    return trigger === learnt.trigger && timeStamp - learnt.timeStamp < RELEASE_WAIT_MS;
  }

  /**
   * The one-switch pedal acts on release, as of the moment of the press, unless it is held.
   * @param {string} id of the physical switch
   * @param {Command} command
   * @param {Event} event
   */
  #down(id, command, event) {
    if (this.#releases.has(id)) return;
    if (command !== 'pedal') return void this.#pedal.run(command, event);
    const time = this.#pedal.transport.time;
    const hold = setTimeout(() => {
      this.#releases.delete(id);
      void this.#pedal.run('undo', event);
    }, HOLD_MS);
    this.#releases.set(id, (release) => {
      clearTimeout(hold);
      void this.#pedal.run('pedal', release, time);
    });
  }

  /**
   * @param {string} id
   * @param {Event} event
   */
  #up(id, event) {
    this.#releases.get(id)?.(event);
    this.#releases.delete(id);
  }
}
