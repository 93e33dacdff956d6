// The pedal's buttons.

import { button, element, setText } from '../dom.js';

/** @import { CommandName, Pedal } from '../pedal.js' */
/** @import { Switches } from '../switches.js' */

/**
 * @param {Pedal} pedal
 * @param {Switches} switches
 */
export function controls(pedal, switches) {
  /**
   * @param {CommandName} command
   * @param {string} text
   * @param {string} title
   */
  const control = (command, text, title) =>
    button(text, (event) => pedal.run(command, event), { class: command, title });

  const record = control('record', 'Record', 'A new take, from the next cycle');
  const overdub = control('overdub', 'Overdub', 'One more layer on this loop');
  const keep = control('keep', 'Keep', 'Turn what you just sang into a loop');
  const arm = control('arm', 'Mic', 'Arm the microphone, or release it');
  const play = control('play', 'Play', 'Hear this loop without a pattern');
  const undo = control('undo', 'Undo', 'Back one take, layer or edit');
  const redo = control('redo', 'Redo', 'Forward again');
  const halve = control('halve', 'Halve', 'Play the first half only');
  const double = control('double', 'Double', 'Repeat it, to make room for a longer overdub');
  const remove = control('delete', 'Delete', 'Undo brings it back');

  const newName = element('input', {
    'aria-label': 'New name',
    autocapitalize: 'none',
    required: '',
  });
  const renaming = element(
    'form',
    { class: 'row', hidden: '' },
    newName,
    element('button', {}, 'OK'),
  );
  const rename = button('Rename', () => {
    renaming.hidden = !renaming.hidden;
    newName.value = pedal.name;
    newName.focus();
    newName.select();
  });
  newName.addEventListener('keydown', ({ key }) => (renaming.hidden = key === 'Escape'));
  renaming.addEventListener('submit', (event) => {
    event.preventDefault();
    void pedal.attempt(async () => {
      await pedal.rename(newName.value);
      renaming.hidden = true;
    });
  });

  const hint = element('p', { class: 'hint' });
  const main = element('div', { class: 'row main' }, record, overdub, keep);
  const edits = element(
    'div',
    { class: 'edits' },
    arm,
    play,
    undo,
    redo,
    halve,
    double,
    rename,
    remove,
  );

  return {
    element: element('div', { class: 'controls' }, main, edits, renaming, hint),
    update() {
      const { loop, state, recorder } = pedal;
      const exists = Boolean(loop?.now);
      setText(record, state === 'counting' ? 'Cancel' : recorder.current ? 'Finish' : 'Record');
      overdub.disabled = !exists || Boolean(recorder.current);
      undo.disabled = !loop?.can_undo && !recorder.current;
      redo.disabled = !loop?.can_redo;
      for (const edit of [play, halve, double, rename, remove]) edit.disabled = !exists;
      arm.ariaPressed = `${Boolean(pedal.microphone.stream)}`;
      play.ariaPressed = `${pedal.audition.has(pedal.name)}`;
      const [tap, kept] = ['pedal', 'keep'].map(
        (command) => switches.bindings.find((binding) => binding.command === command)?.trigger,
      );
      const hints = [tap && `${tap}: record, overdub, hold to undo`, kept && `${kept}: keep`];
      setText(hint, hints.filter(Boolean).join(' · '));
    },
  };
}
