// What is set once before playing: name, input, latency, keys and pedals, the link for listeners.

import { button, copyButton, element, field, setText } from '../dom.js';
import { devices } from '../microphone.js';
import { recall, remember } from '../settings.js';

/** @import { Command } from '../bindings.js' */
/** @import { Pedal } from '../pedal.js' */
/** @import { Switches } from '../switches.js' */

const LONGEST_NUDGE_MS = 500;
const LONGEST_NAME = 32;

/** @type {[Command, string][]} */
const LEARNABLE = [
  ['pedal', 'One switch'],
  ['record', 'Record'],
  ['overdub', 'Overdub'],
  ['keep', 'Keep'],
  ['undo', 'Undo'],
  ['redo', 'Redo'],
];

/** @param {Pedal} pedal */
function nameField({ room }) {
  const flokName = frameElement ? localStorage.getItem('username')?.replace(/^"|"$/g, '') : '';
  const value = recall('your name', flokName ?? '').slice(0, LONGEST_NAME);
  const input = element('input', { maxlength: `${LONGEST_NAME}`, value });
  input.addEventListener('change', () => {
    remember('your name', input.value);
    room.introduce(input.value);
  });
  room.introduce(input.value);
  return field('Your name', input);
}

/**
 * @param {Pedal} pedal
 * @param {AbortSignal} signal
 */
function inputField(pedal, signal) {
  const { microphone } = pedal;
  const select = element('select');
  const list = async () => {
    const inputs = (await devices('audioinput')).filter(({ deviceId }) => deviceId !== 'default');
    const options = inputs.map(({ label, deviceId }) => new Option(label, deviceId));
    select.replaceChildren(new Option('Default', ''), ...options);
    select.selectedIndex = 1 + inputs.findIndex(({ deviceId }) => deviceId === recall('input', ''));
  };
  select.addEventListener('change', (event) =>
    pedal.attempt(() => microphone.choose(select.value, event)),
  );
  microphone.addEventListener('change', list);
  navigator.mediaDevices?.addEventListener('devicechange', list, { signal });
  void list();
  return field('Input', select);
}

/** @param {Pedal} pedal */
function latencyRow(pedal) {
  const { latency, microphone } = pedal;
  const limits = { min: `${-LONGEST_NUDGE_MS}`, max: `${LONGEST_NUDGE_MS}` };
  const nudge = element('input', {
    type: 'number',
    ...limits,
    title: 'Raise it if takes come back late',
  });
  nudge.addEventListener('change', () => {
    if (nudge.reportValidity()) latency.nudgeS = (nudge.valueAsNumber || 0) / 1000;
  });
  const shown = element('output', { role: 'note' });
  const calibrate = button('Calibrate', (event) => pedal.run('calibrate', event));
  return {
    element: element(
      'div',
      { class: 'row' },
      field('Round trip', shown),
      field('Nudge, ms', nudge),
      calibrate,
    ),
    update() {
      const source = latency.measuredS === null ? 'guessed' : 'measured';
      setText(
        shown,
        microphone.stream ? `${Math.round(1000 * latency.roundTripS)} ms, ${source}` : 'mic is off',
      );
      nudge.disabled = !microphone.stream;
      if (!nudge.matches(':focus')) nudge.value = `${Math.round(1000 * latency.nudgeS)}`;
    },
  };
}

/** @param {Switches} switches */
function bindingRows(switches) {
  const rows = LEARNABLE.map(([command, label]) => {
    const learn = () => switches.learn(switches.learning === command ? null : command);
    const control = button('Learn', learn, { 'aria-label': `Learn ${label}` });
    const shown = element('kbd');
    return {
      command,
      control,
      shown,
      row: element('li', {}, element('span', {}, label), shown, control),
    };
  });
  return {
    element: element('ul', { class: 'bindings' }, ...rows.map(({ row }) => row)),
    update() {
      for (const { command, control, shown } of rows) {
        const bound = switches.bindings.filter((binding) => binding.command === command);
        const learning = switches.learning === command;
        control.ariaPressed = `${learning}`;
        setText(
          shown,
          learning ? 'press a key or pedal' : bound.map(({ trigger }) => trigger).join(', '),
        );
      }
    },
  };
}

/**
 * @param {Pedal} pedal
 * @param {Switches} switches
 * @param {AbortSignal} signal
 */
export function setup(pedal, switches, signal) {
  const { room } = pedal;
  const longer = element('input', { type: 'checkbox' });
  longer.checked = recall('long count-in', false);
  longer.addEventListener('change', () => remember('long count-in', longer.checked));
  const [latency, bindings] = [latencyRow(pedal), bindingRows(switches)];
  const listenLink = () => new URL(`../${room.welcome?.listen_key}/`, room.url).href;
  const performer = element(
    'div',
    { class: 'performer' },
    inputField(pedal, signal),
    latency.element,
    element('label', { class: 'check' }, longer, 'Add a cycle to the count-in'),
    bindings.element,
    element(
      'div',
      { class: 'row' },
      button('Reset keys', () => switches.reset()),
      copyButton('Copy listen-only link', listenLink),
    ),
  );
  const details = element(
    'details',
    { class: 'setup' },
    element('summary', {}, 'Setup'),
    nameField(pedal),
    performer,
  );
  return {
    element: details,
    update() {
      if (details.open) for (const part of [latency, bindings]) part.update();
    },
  };
}
