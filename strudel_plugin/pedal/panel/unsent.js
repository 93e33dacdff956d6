// Takes that the server does not have yet, and what can be done with them.

import { wavOf } from '../../net/sound.js';
import { button, element, redraw } from '../dom.js';
import { fromPcm } from '../pcm.js';

/** @import { Parcel } from '../outbox.js' */
/** @import { Pedal } from '../pedal.js' */

/** @param {Parcel} parcel a sung one */
function download({ audio, fields }) {
  const samples = fromPcm(new Int16Array(/** @type {ArrayBuffer} */ (audio)));
  const href = URL.createObjectURL(new Blob([wavOf(samples, fields.sample_rate)]));
  element('a', { href, download: `${fields.name}.wav` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Pedal} pedal */
export function unsent(pedal) {
  const { outbox } = pedal;
  const list = element('ul', {
    class: 'unsent',
    'aria-label': 'Takes not saved yet',
    'aria-live': 'polite',
  });

  /** @param {Parcel} parcel */
  const row = (parcel) => {
    const { held, fields } = parcel;
    const title = 'Store it under the loop name above';
    const save = button('Save', () => outbox.release(parcel, pedal.name), { title });
    const rescues = [...(held ? [save] : []), button('Download', () => download(parcel))];
    const discard = button(fields.filename ? 'Dismiss' : 'Discard', () => outbox.drop(parcel));
    const name = element('b', {}, fields.filename ?? fields.name ?? '');
    return element(
      'li',
      {},
      element('p', {}, name, held ? ` is not saved: ${held}` : ' is waiting to be sent'),
      element('div', { class: 'row' }, ...(fields.filename ? [] : rescues), discard),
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
