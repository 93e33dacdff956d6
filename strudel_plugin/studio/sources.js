// Loops that are not sung: dropped files and typed words.

import { sentence, setText } from '../pedal/dom.js';
import { byId } from './by-id.js';

/** @import { Pedal } from '../pedal/pedal.js' */

/** @param {Pedal} pedal */
export function acceptFiles(pedal) {
  const picker = byId('files', HTMLInputElement);
  const send = (/** @type {Iterable<File>} */ files) =>
    pedal.attempt(() => pedal.importFiles([...files]));
  byId('choose-files', HTMLElement).addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    void send(picker.files ?? []);
    picker.value = '';
  });

  // Caught on the way down, or the editor would take a dropped file for text.
  for (const type of /** @type {const} */ (['dragover', 'dragleave', 'drop'])) {
    const onDrag = (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle('dropping', type === 'dragover');
      if (type === 'drop') void send(event.dataTransfer.files);
    };
    addEventListener(type, onDrag, { capture: true });
  }
}

/** @param {Pedal} pedal */
export function acceptWords(pedal) {
  const form = byId('say', HTMLFormElement);
  const progress = byId('say-progress', HTMLProgressElement);
  const status = byId('say-status', HTMLElement);
  const report = (/** @type {string} */ text, tone = 'info') => {
    setText(status, text);
    status.dataset.tone = tone;
  };

  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (!progress.hidden) return;
    progress.hidden = false;
    progress.removeAttribute('value');
    report('');
    try {
      const say = { type: 'say', text: form.words.value, cps: pedal.session.cps };
      const { name } = await pedal.room.request(say, ({ done, doing }) => {
        progress.value = done;
        report(`${sentence(doing)}: ${Math.round(100 * done)}%`);
      });
      report(`Made ${name}.`);
      form.reset();
      pedal.select(name);
    } catch (error) {
      report(sentence(/** @type {Error} */ (error).message), 'error');
    }
    progress.hidden = true;
  });
}
