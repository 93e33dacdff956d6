// Runs before a page's own scripts. Copies all that reaches the speakers, and Strudel's log.

(() => {
  const WORKLET = `registerProcessor('tap', class extends AudioWorkletProcessor {
    block = new Float32Array(2 * 2048);
    filled = 0;
    now = -128;
    process([channels]) {
      // Chromium leaves currentFrame behind while the page holds the graph's lock.
      this.now = Math.max(this.now + 128, currentFrame);
      this.frame = this.filled ? this.frame : this.now;
      channels.forEach((samples, channel) => this.block.set(samples, 2048 * channel + this.filled));
      this.filled = (this.filled + 128) % 2048;
      if (!this.filled) {
        this.port.postMessage({ frame: this.frame, block: this.block });
        this.block.fill(0);
      }
      return true;
    }
  })`;
  const isFirefox = navigator.userAgent.includes('Firefox/');
  const connect = AudioNode.prototype.connect;
  const inputs = new Map();
  const tap = { blocks: [], log: [], context: undefined };

  async function record(context, input) {
    const url = URL.createObjectURL(new Blob([WORKLET], { type: 'text/javascript' }));
    await context.audioWorklet.addModule(url);
    const node = new AudioWorkletNode(context, 'tap', {
      channelCount: 2,
      channelCountMode: 'explicit',
    });
    node.port.onmessage = ({ data }) => {
      if (context !== tap.context) return;
      // Asking Firefox can hang the page.
      const { contextTime = 0, performanceTime = 0 } = isFirefox
        ? {}
        : context.getOutputTimestamp();
      const wallOffset = (performance.timeOrigin + performanceTime) / 1000 - contextTime;
      tap.blocks.push({ ...data, wallOffset });
    };
    connect.call(input, node);
    connect.call(node, context.destination);
  }

  tap.attach = (context) => {
    if (!inputs.has(context)) {
      const input = new GainNode(context);
      inputs.set(context, { input, ready: record(context, input) });
      Object.assign(tap, { context, blocks: [] });
    }
    return inputs.get(context);
  };

  tap.drain = () =>
    tap.blocks.splice(0).map(({ frame, block, wallOffset }) => {
      return [frame, wallOffset, new Uint8Array(block.buffer).toBase64()];
    });

  AudioNode.prototype.connect = function (target, ...rest) {
    if (target instanceof AudioDestinationNode && this.context instanceof AudioContext) {
      connect.call(this, tap.attach(this.context).input, rest[0]);
    }
    return connect.call(this, target, ...rest);
  };
  document.addEventListener('strudel.log', ({ detail }) => tap.log.push(String(detail.message)));
  globalThis.tap = tap;
})();
