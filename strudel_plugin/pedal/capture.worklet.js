// Runs on the audio thread: posts the microphone's samples, stamped with their audio frame.

const QUANTUM = 128;
const BLOCK = 4 * QUANTUM;
const ENERGY_DECAY = 0.999;
const SWITCH_RATIO = 4;

class Capture extends AudioWorkletProcessor {
  frame = 0;
  block = new Float32Array(BLOCK);
  filled = 0;
  /** @type {number[]} */
  energies = [];
  channel = 0;
  open = true;

  constructor() {
    super();
    this.port.onmessage = () => (this.open = false);
  }

  /**
   * The loudest channel, since a mix would cancel a microphone wired in opposite polarity.
   * @param {Float32Array[]} channels
   */
  pick(channels) {
    channels.forEach((samples, index) => {
      let energy = (this.energies[index] ?? 0) * ENERGY_DECAY;
      for (const sample of samples) energy += sample * sample;
      this.energies[index] = energy;
      if (energy > SWITCH_RATIO * this.energies[this.channel]) this.channel = index;
    });
    return channels[this.channel] ?? channels[0];
  }

  /** @param {Float32Array[][]} inputs */
  process([channels]) {
    // Chromium's currentFrame can lag by a quantum while the graph is being edited.
    if (currentFrame > this.frame) {
      this.flush();
      this.frame = currentFrame;
    }
    if (channels.length) this.block.set(this.pick(channels), this.filled);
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
