import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  DEFAULT_BINDINGS,
  isTypingKey,
  keyTrigger,
  midiTrigger,
  rebind,
} from '../../strudel_plugin/pedal/bindings.js';

test('notes, controllers and program changes are switches, and nothing else is', () => {
  assert.deepEqual(midiTrigger([0x91, 60, 90]), { trigger: 'MIDI 2 note 60', down: true });
  assert.deepEqual(midiTrigger([0x91, 60, 0]), { trigger: 'MIDI 2 note 60', down: false });
  assert.deepEqual(midiTrigger([0x81, 60, 90]), { trigger: 'MIDI 2 note 60', down: false });
  assert.deepEqual(midiTrigger([0xb0, 64, 63]), { trigger: 'MIDI 1 CC 64', down: false });
  assert.deepEqual(midiTrigger([0xcf, 5]), { trigger: 'MIDI 16 program 5', down: true });
  for (const other of [[], [0xf8], [0xfe], [0xe0, 0, 64]]) assert.equal(midiTrigger(other), null);
});

test('a key is named by its place and its modifiers', () => {
  assert.equal(keyTrigger({ key: '®', code: 'KeyR', altKey: true }), 'Alt+R');
  assert.equal(keyTrigger({ key: 'Shift', code: 'ShiftLeft', shiftKey: true }), null);
  assert.deepEqual(['F', 'Shift+F', 'Space', 'F2', 'Alt+R'].map(isTypingKey), [
    true,
    true,
    true,
    false,
    false,
  ]);
});

test('learning replaces a key with a key, and takes the trigger from any other command', () => {
  let bindings = rebind(DEFAULT_BINDINGS, { trigger: 'MIDI 1 CC 64', command: 'pedal' });
  bindings = rebind(bindings, { trigger: 'F4', command: 'pedal' });
  const triggers = (name) =>
    bindings.filter(({ command }) => command === name).map(({ trigger }) => trigger);
  assert.deepEqual([triggers('pedal'), triggers('keep')], [['MIDI 1 CC 64', 'F4'], []]);
});
