// The studio: the pedal, the loops, the mouth and the editor of one room.

import { LIVE } from '../live/terms.js';
import { copyButton } from '../pedal/dom.js';
import { mountPanel } from '../pedal/panel.js';
import { session } from '../plugin/session.js';
import { byId } from './by-id.js';
import { startEditor } from './editor.js';
import { Inspector } from './inspector.js';
import { showLibrary } from './library.js';
import { Singer } from './singer.js';
import { acceptFiles, acceptWords } from './sources.js';

// Strudel schedules its notes on this thread too, so the drawing takes every other frame.
const FRAME_MS = 25;

session.wantsTracks = true;
const { room } = session;
const panel = mountPanel(session);
const { pedal } = panel;
const inspector = new Inspector(pedal);
const singer = new Singer();

const importLine = `await import('${new URL('samuel.js', room.url)}')`;
byId('import-line', HTMLElement).textContent = importLine;
byId('invitation', HTMLElement).append(copyButton('Copy', () => importLine));

panel.add({
  update() {
    byId('sources', HTMLElement).hidden = Boolean(room.welcome?.listen_only);
    showLibrary(pedal);
    inspector.update();
  },
});

let drawnAt = 0;

function animate(now = 0) {
  requestAnimationFrame(animate);
  if (now - drawnAt < FRAME_MS) return;
  drawnAt = now;
  const { time } = pedal.transport;
  const playing = [...panel.voices].flatMap((voice) => voice.heardAt(time));
  const heard = playing.length ? playing : inspector.heardAt();
  const inView = heard.filter(({ name }) => name === inspector.name || name === LIVE);
  singer.animate(inView.length ? inView : heard);
  inspector.animate(heard);
}

animate();
acceptFiles(pedal);
acceptWords(pedal);
await startEditor(pedal, () => inspector.name);
