// Runs on the audio thread: posts the microphone's samples, stamped with their audio frame.

import { LoudestChannel } from './loudest-channel.js';

const QUANTUM = 128;
const BLOCK = 4 * QUANTUM;

class Capture extends AudioWorkletProcessor {
  frame = 0;
  block = new Float32Array(BLOCK);
  filled = 0;
  loudest = new LoudestChannel();
  open = true;

  constructor() {
    super();
    this.port.onmessage = () => (this.open = false);
  }

  /** @param {Float32Array[][]} inputs */
  process([channels]) {
    // Chromium's currentFrame can lag by a quantum while the graph is being edited.
    if (currentFrame > this.frame) {
      this.flush();
      this.frame = currentFrame;
    }
    if (channels.length) this.block.set(this.loudest.pick(channels), this.filled);
    this.filled += QUANTUM;
    this.frame += QUANTUM;
    if (this.filled === BLOCK) this.flush();
    return this.open;
  }

  flush() {
    if (!this.filled) return;
    const samples = this.block.slice(0, this.filled);
    this.port.postMessage({ frame: this.frame - this.filled, samples }, [samples.buffer]);
    this.block.fill(0);
    this.filled = 0;
  }
}

registerProcessor('samuel-capture', Capture);
