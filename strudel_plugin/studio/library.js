// The room's loops, each to be played or put under the pedal.

import { button, element, plural, redraw, setText } from '../pedal/dom.js';
import { byId } from './by-id.js';

/** @import { Loop } from '../net/room.js' */
/** @import { Pedal } from '../pedal/pedal.js' */

/** @param {Loop} loop */
function summary({ now }) {
  if (!now) return 'deleted';
  const layers = now.layers.length > 1 ? ` · ${now.layers.length} layers` : '';
  return plural(now.cycles, 'cycle') + layers;
}

/** @param {Pedal} pedal */
export function showLibrary(pedal) {
  const { room, audition, session } = pedal;
  const list = byId('loops', HTMLElement);
  const loops = [...room.loops.values()].sort((a, b) => Number(!a.now) - Number(!b.now));

  redraw(
    list,
    loops.map(({ name }) => name),
    (name) => {
      const toggle = () => pedal.attempt(() => audition.toggle(name));
      const pick = button('', () => pedal.select(name), { class: 'pick' });
      pick.append(element('bdi', {}, name), element('small'));
      return element(
        'li',
        {},
        button('', toggle, { class: 'play', 'aria-label': `Hear ${name}` }),
        pick,
      );
    },
  );

  loops.forEach((loop, i) => {
    const row = list.children[i];
    const [play, pick] = row.querySelectorAll('button');
    row.classList.toggle('deleted', !loop.now);
    row.classList.toggle('sounding', audition.has(loop.name) || session.isPlayed(loop.name));
    play.disabled = !loop.now;
    play.ariaPressed = `${audition.has(loop.name)}`;
    pick.ariaCurrent = `${loop.name === pedal.name}`;
    setText(pick.children[1], summary(loop));
  });
}
