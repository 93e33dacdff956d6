import { recall, remember } from './settings.js';
import { Tape } from './tape.js';

/** @type {Record<string, string>} */
const REFUSALS = {
  NotAllowedError: 'The microphone was denied. Allow it in the address bar, then try again.',
  NotFoundError: 'No microphone was found. Plug one in, then try again.',
  NotReadableError: 'The microphone could not be started. Another program may be using it.',
};

/**
 * One input device, running onto a tape while it is open.
 *
 * Events: `change` when it opens or closes, `lost` when the device goes away by itself,
 * and `block` whenever the tape has grown, which also goes on in a background tab.
 */
export class Microphone extends EventTarget {
  /** @type {MediaStream | null} */
  stream = null;
  /** @type {MediaStreamAudioSourceNode | null} */
  source = null;
  /** @type {Tape | null} */
  tape = null;
  /** Names the input and the output together, since the round trip depends on both. */
  route = '';
  /** @type {AudioWorkletNode | null} */
  #capture = null;
  /** @type {Promise<void> | null} */
  #opening = null;
  /** A phone that falls asleep loses its microphone. @type {Promise<WakeLockSentinel | void> | undefined} */
  #awake;
  #audioContext;
  #tapeS;

  /**
   * @param {() => AudioContext} audioContext
   * @param {() => number} tapeS how many seconds to keep
   */
  constructor(audioContext, tapeS) {
    super();
    this.#audioContext = audioContext;
    this.#tapeS = tapeS;
  }

  /**
   * Rejects with a message for the user.
   * @param {Event} action the click, key or pedal that asks for it; a scripted one is refused
   */
  async open(action) {
    if (this.stream) return;
    if (!action.isTrusted) throw new Error('Only a click, a key or a pedal opens the microphone.');
    if (!isSecureContext) throw new Error('Browsers give a microphone only to HTTPS or localhost.');
    this.#opening ??= this.#start().finally(() => (this.#opening = null));
    await this.#opening;
  }

  async #start() {
    const { context } = this;
    void context.resume();
    await context.audioWorklet.addModule(new URL('capture.worklet.js', import.meta.url));
    const stream = await askForStream(recall('input', ''));
    const [track] = stream.getAudioTracks();
    track.onended = () => {
      this.dispatchEvent(new Event('lost'));
      this.close();
    };
    const [output] = await devices('audiooutput');
    this.route = `${track.label} / ${output?.label ?? ''}`;

    const tape = (this.tape = new Tape(context.sampleRate, this.#tapeS()));
    this.#capture = new AudioWorkletNode(context, 'samuel-capture', { numberOfOutputs: 0 });
    this.#capture.port.onmessage = ({ data }) => {
      tape.write(data.frame, data.samples);
      this.dispatchEvent(new Event('block'));
    };
    this.#awake = navigator.wakeLock?.request().catch(() => {});
    this.stream = stream;
    this.source = context.createMediaStreamSource(stream);
    this.source.connect(this.#capture);
    this.dispatchEvent(new Event('change'));
  }

  /** Releases the device. The tape stays readable until the next opening. */
  close() {
    this.stream?.getTracks().forEach((track) => track.stop());
    this.source?.disconnect();
    void this.#awake?.then((lock) => lock?.release());
    this.#capture?.port.postMessage('close');
    this.#capture?.port.close();
    this.stream = this.source = this.#capture = null;
    this.dispatchEvent(new Event('change'));
  }

  /**
   * @param {string} deviceId
   * @param {Event} action
   */
  async choose(deviceId, action) {
    remember('input', deviceId);
    if (!this.stream) return;
    this.close();
    await this.open(action);
  }

  /**
   * Resolves once the tape holds `time`, and rejects if the microphone closes first.
   * @param {number} time
   * @returns {Promise<Tape>}
   */
  reach(time) {
    const waiting = new AbortController();
    return new Promise((resolve, reject) => {
      const check = () => {
        if (!this.stream) reject(new Error('The microphone was closed.'));
        else if (this.tape && this.tape.endTime >= time) resolve(this.tape);
      };
      for (const type of ['block', 'change'])
        this.addEventListener(type, check, { signal: waiting.signal });
    }).finally(() => waiting.abort());
  }

  /** The peak of the last 50 ms, from 0 to 1. */
  get level() {
    const { stream, tape } = this;
    const recent = stream && tape ? tape.read(tape.endTime - 0.05, tape.endTime) : [];
    return Math.max(0, ...recent.map(Math.abs));
  }

  get context() {
    return this.#audioContext();
  }

  /** @returns {MediaTrackSettings & {latency?: number}} */
  get settings() {
    return this.stream?.getAudioTracks()[0].getSettings() ?? {};
  }
}

/** @param {MediaDeviceKind} kind */
export async function devices(kind) {
  const all = isSecureContext ? await navigator.mediaDevices.enumerateDevices() : [];
  return all.filter((device) => device.kind === kind && device.deviceId);
}

/**
 * The chosen device, or the default one while that is unplugged.
 * @param {string} deviceId
 * @returns {Promise<MediaStream>}
 */
async function askForStream(deviceId) {
  // Call processing would cut held notes and move them in time.
  const raw = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  try {
    const audio = deviceId ? { ...raw, deviceId: { exact: deviceId } } : raw;
    return await navigator.mediaDevices.getUserMedia({ audio });
  } catch (cause) {
    const { name, message } = /** @type {DOMException} */ (cause);
    if (deviceId && name === 'OverconstrainedError') return askForStream('');
    throw new Error(REFUSALS[name] ?? `The microphone did not open: ${message}`, { cause });
  }
}
