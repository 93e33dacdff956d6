// The panel's Live button. It is the only way from the microphone to the speakers: code cannot
// open the microphone, nor put on air one that was armed for recording.

import { button, element, setText } from '../pedal/dom.js';
import { BLOCK_S } from './terms.js';

const WARNING = 'Use headphones: speakers will feed back.';

/**
 * @param {ReturnType<typeof import('../pedal/panel.js').mountPanel>} panel
 * @param {import('./live.js').Live} live
 */
export function addLiveSwitch(panel, live) {
  const { pedal } = panel;
  const { microphone } = pedal;
  let wasArmed = false;

  /** @param {Event} action */
  async function toggle(action) {
    if (live.source) {
      live.listenTo(null);
      if (!wasArmed && !pedal.recorder.busy) microphone.close();
      return pedal.say('');
    }
    if (!action.isTrusted) throw new Error('Only a click or a key puts the microphone on air.');
    wasArmed = Boolean(microphone.stream);
    await microphone.open(action);
    live.listenTo(microphone.source);
    pedal.say('You are live: s("live") plays your voice. If it howls, press Live again.');
  }

  microphone.addEventListener('change', () => live.source && live.listenTo(microphone.source));
  const onAir = button('Live', (event) => pedal.attempt(() => toggle(event)), {
    title: 'Sing through s("live") and vocode("live")',
    style: 'flex: none',
  });
  const note = element('small', { style: 'align-self: center; color: var(--amber)' });
  panel.voices.add(live);
  panel.add({
    element: element('div', { class: 'row' }, onAir, note),
    update() {
      onAir.ariaPressed = `${Boolean(live.source)}`;
      const delay = live.source && `${Math.round(1000 * (live.stream.delayS + BLOCK_S))} ms. `;
      setText(note, (delay ?? '') + WARNING);
    },
  });
}
