const ENERGY_DECAY = 0.999;
const SWITCH_RATIO = 4;

export class LoudestChannel {
  /** @type {number[]} */
  energies = [];
  channel = 0;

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
}
