// Runs the older Strudel the way Flok does: a bare REPL whose transport never stops, playing the
// stack of what each pane last evaluated to.

import * as core from '@strudel/core';
import * as mini from '@strudel/mini';
import * as tonal from '@strudel/tonal';
import { transpiler } from '@strudel/transpiler';
import * as webaudio from '@strudel/webaudio';

await core.evalScope(core, mini, tonal, webaudio, core.controls);
await webaudio.registerSynthSounds();
await webaudio.initAudio();

const repl = core.repl({
  defaultOutput: webaudio.webaudioOutput,
  getTime: () => webaudio.getAudioContext().currentTime,
  transpiler,
});
await repl.evaluate('silence');
globalThis.strudel = { _repl: repl };

const panes = new Map();
globalThis.host = {
  repl,
  async run(code, pane) {
    const pattern = await repl.evaluate(code);
    if (!pattern) return repl.state.evalError.message;
    panes.set(pane, pattern);
    await repl.scheduler.setPattern(core.stack(...panes.values()), true);
  },
};
