// Which key or MIDI pedal runs which command, and what a tap and a hold mean. No I/O.

/** @typedef {'pedal' | 'record' | 'overdub' | 'keep' | 'undo' | 'redo'} Command */
/**
 * `latching` is for switches that send one message per press, and none on release.
 * @typedef {{trigger: string, command: Command, latching?: boolean}} Binding
 */

/** Function keys, which neither Strudel's editor nor Flok's uses. @type {Binding[]} */
export const DEFAULT_BINDINGS = [
  { trigger: 'F2', command: 'pedal' },
  { trigger: 'F4', command: 'keep' },
  { trigger: 'F8', command: 'undo' },
  { trigger: 'Shift+F8', command: 'redo' },
];

/** @param {string} trigger */
export const isMidi = (trigger) => trigger.startsWith('MIDI');

/**
 * A command has at most one key and one MIDI trigger, and a trigger has one command.
 * @param {Binding[]} bindings
 * @param {Binding} added
 */
export function rebind(bindings, added) {
  const replaced = (/** @type {Binding} */ { trigger, command }) =>
    trigger === added.trigger ||
    (command === added.command && isMidi(trigger) === isMidi(added.trigger));
  return [...bindings.filter((binding) => !replaced(binding)), added];
}

/**
 * Null for a modifier on its own.
 * @param {Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'altKey' | 'shiftKey' | 'metaKey'>} event
 */
export function keyTrigger({ key, code, ctrlKey, altKey, shiftKey, metaKey }) {
  if (['Control', 'Alt', 'Shift', 'Meta'].includes(key)) return null;
  const held = [ctrlKey && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', metaKey && 'Meta'];
  return [...held.filter(Boolean), code?.replace(/^(Key|Digit)/, '')].join('+');
}

/**
 * Whether someone who is typing needs this key.
 * @param {string} trigger
 */
export const isTypingKey = (trigger) => !/Ctrl|Alt|Meta|F\d|Page|Pause|Insert/.test(trigger);

/**
 * Null for anything that no switch sends, such as clock ticks.
 * @param {Iterable<number>} message
 * @returns {{trigger: string, down: boolean} | null}
 */
export function midiTrigger([status, number, value]) {
  const named = (/** @type {string} */ kind) => `MIDI ${(status & 15) + 1} ${kind} ${number}`;
  switch (status >> 4) {
    case 0x8:
      return { trigger: named('note'), down: false };
    case 0x9:
      return { trigger: named('note'), down: value > 0 };
    case 0xb:
      return { trigger: named('CC'), down: value >= 64 };
    case 0xc:
      return { trigger: named('program'), down: true };
    default:
      return null;
  }
}
