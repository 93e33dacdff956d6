// The way through the server, as audio nodes: a microphone and carriers in, voices out.

import { Frames } from '../net/frames.js';
import { logOnce } from '../plugin/strudel.js';
import { MAX_CARRIERS, MAX_VOICES, SHORTEST_DELAY_S } from './terms.js';

// Carriers travel as 16 bits, and a chord of them adds up to more than full scale.
const CARRIER_GAIN = 0.25;
const STALE_MS = 250;

/** A worker's script has to be of the page's own origin, though what it imports need not be. */
function startRelay() {
  const script = `import ${JSON.stringify(new URL('relay.worker.js', import.meta.url))};`;
  const url = URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));
  return new Worker(url, { type: 'module' });
}

export class Stream {
  /** How long a carrier takes to come back. A microphone takes one block more. */
  delayS = SHORTEST_DELAY_S;
  /** How many answers have come after their sound was due. */
  lateBlocks = 0;
  /** For each track, the values that its signal maps to 0 and 1. @type {Record<string, number[]> | undefined} */
  spans;
  /** @type {{heard?: Record<string, any>, played?: Record<string, any>}} */
  #mouths = {};
  #mouthsAt = -Infinity;
  /** @type {boolean[]} */
  #wanted = [];
  #relay = startRelay();
  #microphone;
  #node;

  /** @param {AudioContext} context */
  constructor(context) {
    /** @type {(length: number, options?: GainOptions) => GainNode[]} */
    const nodes = (length, options) => Array.from({ length }, () => new GainNode(context, options));
    this.context = context;
    this.#microphone = new GainNode(context);
    this.carriers = nodes(MAX_CARRIERS, {
      gain: CARRIER_GAIN,
      channelCount: 1,
      channelCountMode: 'explicit',
    });
    this.voices = nodes(MAX_VOICES);
    this.vocoded = nodes(MAX_CARRIERS);
    this.#relay.onerror = () => logOnce('the live voice could not be loaded', 'error');
    this.#relay.onmessage = ({ data: { spans, mouths, refusal } }) => {
      this.spans ??= spans;
      if (mouths) [this.#mouths, this.#mouthsAt] = [mouths, performance.now()];
      if (refusal) logOnce(refusal, 'error');
    };
    this.#node = this.#start();
    this.#node.catch((error) => logOnce(`no live voice or vocoder: ${error.message}`, 'error'));
  }

  async #start() {
    if (!isSecureContext) throw new Error('browsers allow them only on HTTPS or localhost');
    await this.context.audioWorklet.addModule(new URL('stream.worklet.js', import.meta.url));
    const inputs = [this.#microphone, ...this.carriers];
    const outputs = [...this.voices, ...this.vocoded];
    const node = new AudioWorkletNode(this.context, 'samuel-live', {
      numberOfInputs: inputs.length,
      numberOfOutputs: outputs.length,
      outputChannelCount: outputs.map(() => 1),
    });
    inputs.forEach((input, index) => input.connect(node, 0, index));
    outputs.forEach((output, index) => node.connect(output, index));
    // A node that leads nowhere is not run, and the signals need it while no note sounds.
    node.connect(new GainNode(this.context, { gain: 0 })).connect(this.context.destination);
    const { port1, port2 } = new MessageChannel();
    this.#relay.postMessage({}, [port1]);
    node.port.postMessage({}, [port2]);
    node.port.onmessage = ({ data }) => Object.assign(this, data);
    return node;
  }

  /** @param {AudioNode | null} source the microphone */
  listenTo(source) {
    source?.connect(this.#microphone);
    this.send(this.#microphone, Boolean(source));
  }

  /**
   * Start or stop sending an input.
   * @param {GainNode} input the microphone, or one of the carriers
   * @param {boolean} wanted
   */
  send(input, wanted) {
    const index = [this.#microphone, ...this.carriers].indexOf(input);
    if (Boolean(this.#wanted[index]) === wanted) return;
    this.#wanted[index] = wanted;
    this.#tell({ wanted: this.#wanted });
  }

  /** @param {Partial<import('./plan.js').Plan>} plan */
  steer(plan) {
    this.#relay.postMessage(plan);
  }

  /** The latest frame, if one has just come. @param {'heard' | 'played'} which */
  mouth(which) {
    const mouth = this.#mouths[which];
    return mouth && performance.now() - this.#mouthsAt < STALE_MS ? new Frames(mouth) : undefined;
  }

  close() {
    this.#relay.terminate();
    this.#tell({ open: false });
  }

  /** @param {object} fields of the worklet */
  #tell(fields) {
    this.#node.then(
      (node) => node.port.postMessage(fields),
      () => {},
    );
  }
}

/**
 * A node that always sounds, as a source that starts, stops and ends.
 * @param {AudioNode} node
 * @returns {AudioScheduledSourceNode}
 */
export function tap(node) {
  const gate = node.connect(new GainNode(node.context, { gain: 0 }));
  const timer = new ConstantSourceNode(node.context);
  timer.connect(/** @type {GainNode} */ (gate).gain);
  timer.addEventListener('ended', () => node.disconnect(gate));
  return Object.assign(timer, { connect: (/** @type {AudioNode} */ to) => gate.connect(to) });
}
