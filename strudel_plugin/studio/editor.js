// Strudel's own editor, with the room's plugin already imported.

import { button, element, setText } from '../pedal/dom.js';
import { recall, remember } from '../pedal/settings.js';
import { strudel } from '../plugin/strudel.js';
import { byId } from './by-id.js';
import { EXAMPLES } from './examples.js';

/** @import { Pedal } from '../pedal/pedal.js' */

const HEADER = "samples('samuel:')";
const SAMPLE_PACKS_WAIT_MS = 2000;

/**
 * @param {string} text
 * @param {string} [tone]
 */
function log(text, tone = 'info') {
  const line = byId('log', HTMLElement);
  setText(line, text);
  line.dataset.tone = tone;
}

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {AudioContext} context the one that the pedal is using already
 * @returns {Promise<any>} a StrudelMirror
 */
async function loadStrudel(context) {
  await new Promise((resolve, reject) => {
    const script = element('script', { src: 'strudel/index.js', charset: 'utf-8' });
    script.addEventListener('load', resolve);
    script.addEventListener('error', () => reject(new Error('it could not be downloaded')));
    document.head.append(script);
  });
  const holder = document.createElement('strudel-editor');
  byId('editor', HTMLElement).append(holder);
  const editor = Reflect.get(holder, 'editor');
  // Strudel would refuse to play at all while its sample packs on the web are out of reach.
  editor.prebaked = Promise.race([editor.prebaked.catch(() => {}), pause(SAMPLE_PACKS_WAIT_MS)]);
  await pause(0); // for its globals
  strudel.setAudioContext(context);
  editor.setFontSize(15);
  editor.setFontFamily('var(--mono)');
  editor.setLineWrappingEnabled(true);
  editor.editor.contentDOM.ariaLabel = 'Strudel code';
  return editor;
}

/**
 * @param {Pedal} pedal
 * @param {() => string} loopInView
 */
export async function startEditor(pedal, loopInView) {
  const { room } = pedal;
  const example = (/** @type {string} */ title) =>
    `${HEADER}\n\n${EXAMPLES[title](loopInView() || pedal.name)}\n`;
  let editor;
  try {
    editor = await loadStrudel(pedal.session.context);
    await room.ready;
    editor.setCode(recall(`code:${room.welcome?.room}`, example('Retune')));
    await editor.prebaked;
    await import('../samuel.js');
  } catch (error) {
    return log(
      `Strudel did not load: ${/** @type {Error} */ (error).message}. The pedal works without it.`,
      'error',
    );
  }

  // Strudel readies its audio on the first mouse click, which a keyboard never makes.
  const evaluate = editor.evaluate.bind(editor);
  /** @type {Promise<void> | undefined} */
  let audioReady;
  editor.evaluate = async () => {
    log('');
    audioReady ??= strudel.initAudio();
    await Promise.all([pedal.session.context.resume(), audioReady]);
    await evaluate();
  };
  const [run, stop] = ['run', 'stop'].map((id) => byId(id, HTMLButtonElement));
  run.addEventListener('click', () => editor.evaluate());
  stop.addEventListener('click', () => {
    editor.stop();
    pedal.audition.stop();
  });
  run.disabled = stop.disabled = false;

  for (const title of Object.keys(EXAMPLES)) {
    const tryIt = () => {
      editor.setCode(example(title));
      void editor.evaluate();
    };
    byId('examples', HTMLElement).append(
      button(title, tryIt, { title: 'Ctrl+Z in the editor brings your code back' }),
    );
  }

  let kept = editor.code;
  editor.root.previousSibling.addEventListener('update', () => {
    if (editor.code !== kept) remember(`code:${room.welcome?.room}`, (kept = editor.code));
  });
  document.addEventListener('strudel.log', (event) => {
    const { message, type } = /** @type {CustomEvent} */ (event).detail;
    if (type === 'error' || message.includes('] error')) log(message, 'error');
    else if (message.startsWith('[samuel]')) log(message, type);
  });
  log('Ctrl+Enter runs the code, and Ctrl+. stops it.');
}
