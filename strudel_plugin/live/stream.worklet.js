// Runs on the audio thread. It cuts its inputs into the server's blocks, and plays the answers at a
// set delay. Blocks are numbered by the context's own clock, so nothing can queue up or drift.

import { LoudestChannel } from '../pedal/loudest-channel.js';
import { Delay } from './delay.js';
import { Playout } from './playout.js';
import { Ring } from './ring.js';
import { BLOCK_S, HOP, MAX_CARRIERS, MAX_VOICES, STREAM_RATE } from './terms.js';

const QUANTUM = 128;
const SILENCE = new Float32Array(QUANTUM);
const STEP = sampleRate / STREAM_RATE;

/** Inputs: the microphone, then the carriers. Outputs: the voices, then the vocoded carriers. */
class Stream extends AudioWorkletProcessor {
  frame = 0;
  nextBlock = 0;
  lateBlocks = 0;
  delay = new Delay();
  microphone = new LoudestChannel();
  rings = Array.from({ length: 1 + MAX_CARRIERS }, () => new Ring(STEP));
  playouts = Array.from({ length: MAX_VOICES + MAX_CARRIERS }, () => new Playout(sampleRate));
  /** For each input, whether it is sent. @type {boolean[]} */
  wanted = [];
  /** @type {MessagePort | undefined} */
  worker;
  open = true;

  constructor() {
    super();
    this.port.onmessage = ({ data, ports: [worker] }) => {
      Object.assign(this, data);
      if (!worker) return;
      this.worker = worker;
      worker.onmessage = ({ data }) => this.receive(data.number, data.sounds);
    };
  }

  /**
   * @param {number} number
   * @param {(Float32Array | undefined)[]} sounds
   */
  receive(number, sounds) {
    this.playouts.forEach((playout, output) => playout.put(number, sounds[output]));
    const before = this.delay.seconds;
    const dueS = (number * HOP - this.playouts[0].reach) / STREAM_RATE;
    const neededS = this.frame / sampleRate - dueS;
    this.delay.note(neededS);
    const moved = this.delay.seconds !== before;
    if (moved) this.playouts.forEach((playout) => playout.cut());
    if (neededS > before) this.lateBlocks++;
    else if (!moved) return;
    this.port.postMessage({ delayS: this.delay.seconds, lateBlocks: this.lateBlocks });
  }

  /**
   * @param {Float32Array[][]} inputs
   * @param {Float32Array[][]} outputs
   */
  process(inputs, outputs) {
    // Chromium's currentFrame can lag by a quantum while the graph is being edited.
    if (currentFrame > this.frame) {
      this.frame = currentFrame;
      this.nextBlock = Math.ceil(this.frame / STEP / HOP);
    }
    inputs.forEach((channels, input) => {
      this.rings[input].write(this.frame, channels.length ? this.mono(channels, input) : SILENCE);
    });
    const position = this.frame / STEP - Math.round(this.delay.seconds * STREAM_RATE);
    outputs.forEach(([samples], output) => this.playouts[output].play(position, samples.fill(0)));
    this.frame += QUANTUM;
    while ((this.nextBlock + 1) * HOP * STEP + this.rings[0].reach <= this.frame) {
      this.send(this.nextBlock++);
    }
    return this.open;
  }

  /** Carriers are mixed down before they come here. @type {(channels: Float32Array[], input: number) => Float32Array} */
  mono(channels, input) {
    return input ? channels[0] : this.microphone.pick(channels);
  }

  /** @param {number} number */
  send(number) {
    if (!this.wanted.includes(true)) return;
    const inputs = this.rings.map((ring, input) =>
      this.wanted[input] ? ring.read(number * HOP * STEP, new Float32Array(HOP)) : undefined,
    );
    const ends = (number + 1) * BLOCK_S + this.delay.seconds;
    this.worker?.postMessage({ number, ends, inputs });
  }
}

registerProcessor('samuel-live', Stream);
