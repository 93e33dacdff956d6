// Who is in the room, and who is recording.

import { element, redraw, setText } from '../dom.js';

/** @import { Pedal } from '../pedal.js' */

/** @param {Pedal} pedal */
export function presence({ room }) {
  const summary = element('span', { class: 'summary' });
  const list = element('ul', { class: 'peers', 'aria-label': 'In the room' });

  return {
    summary,
    element: list,
    update() {
      const peers = (room.connected ? room.peers : []).map((peer) => ({
        ...peer,
        name: peer.name || `Guest ${peer.id}`,
      }));
      const me = room.welcome?.peer;
      const singer = peers.find(({ id, recording }) => recording && id !== me);
      const company = singer ? `${singer.name} is recording` : `${peers.length} here`;
      const role = room.welcome?.listen_only ? 'listen-only · ' : '';
      const absence = room.keyChanged ? 'this link has expired' : 'offline, reconnecting…';
      setText(summary, room.connected ? role + company : absence);
      summary.classList.toggle('offline', !room.connected);
      redraw(list, peers.length > 1 ? peers : [], ({ id, name, listen_only, recording }) => {
        const doing = recording ? `recording ${recording}` : listen_only ? 'listening' : '';
        const label = element('bdi', {}, id === me ? `${name} (you)` : name);
        return element(
          'li',
          { class: recording ? 'recording' : '' },
          label,
          element('i', {}, doing),
        );
      });
    },
  };
}
