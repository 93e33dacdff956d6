// Takes that the server does not have yet, and what can be done with them.

import { wavOf } from '../../net/sound.js';
import { button, element, redraw } from '../dom.js';
import { fromPcm } from '../pcm.js';

/** @import { Parcel } from '../outbox.js' */
/** @import { Pedal } from '../pedal.js' */

/** @param {Parcel} parcel */
async function download({ audio, fields }) {
  const sung = async () =>
    wavOf(fromPcm(new Int16Array(await audio.arrayBuffer())), fields.sample_rate);
  const href = URL.createObjectURL(audio instanceof File ? audio : new Blob([await sung()]));
  const filename = audio instanceof File ? audio.name : `${fields.name}.wav`;
  element('a', { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Pedal} pedal */
export function unsent(pedal) {
  const { outbox } = pedal;
  const list = element('ul', { class: 'unsent', 'aria-label': 'Takes not saved yet' });

  /** @param {Parcel} parcel */
  const row = (parcel) => {
    const title = 'Store it under the loop name above';
    const save = button('Save', () => outbox.release(parcel, pedal.name), { title });
    const actions = [
      button('Download', () => download(parcel)),
      button('Discard', () => outbox.drop(parcel)),
    ];
    return element(
      'li',
      {},
      element(
        'p',
        {},
        element('b', {}, parcel.fields.name),
        ` ${parcel.held ? 'is not saved' : 'is waiting to be sent'}. ${parcel.held ?? ''}`,
      ),
      element('div', { class: 'row' }, ...(parcel.held ? [save] : []), ...actions),
    );
  };

  return {
    element: list,
    update() {
      const moving = (/** @type {Parcel} */ parcel) => !parcel.held && pedal.state === 'saving';
      redraw(
        list,
        outbox.parcels.filter((parcel) => !moving(parcel)),
        row,
      );
    },
  };
}
