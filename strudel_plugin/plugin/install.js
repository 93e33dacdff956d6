// Joins a session to the page's Strudel.

import { Live } from '../live/live.js';
import { addControls } from './controls.js';
import { Player } from './player.js';
import { Signals } from './signals.js';
import { addSing } from './sing.js';
import { PREFIX, Sounds } from './sounds.js';
import { forgetLogged, log, strudel } from './strudel.js';
import { Sync } from './sync.js';
import { addText } from './text.js';

// Long enough for a running scheduler to tick, and for the server to answer.
const LONGEST_JOIN_MS = 1500;

/** @typedef {import('./session.js').Session} Session */

/** Say when the room goes out of reach, and when it is back. @param {Session} session */
function reportConnection({ room }) {
  let connected = true;
  const report = () => {
    if (room.keyChanged) log('this link no longer opens the room; ask for the new one', 'error');
    else if (room.connected && !connected) log('connected to the room');
    else if (!room.connected && connected) {
      log(`cannot reach ${room.url.host}; playing from memory, and trying again`, 'warning');
    }
    connected = room.connected;
  };
  report();
  room.addEventListener('change', report);
  return () => room.removeEventListener('change', report);
}

/**
 * @param {Session} session
 * @param {import('./host.js').Host} host
 * @returns {Promise<() => void>} leaves the room
 */
export async function install(session, host) {
  const { room } = session;
  addControls();
  addSing();
  await room.ready;
  const stopReporting = reportConnection(session);
  const sounds = new Sounds(room);
  const live = (session.live = new Live(session, host));
  const signals = new Signals(room, live);
  const sync = new Sync(host, room);
  const player = new Player(session, host, (value) => sounds.soundOf(value));
  session.player = player;
  room.addEventListener('change', () => player.update());

  host.listener = {
    onEvents: (haps) =>
      sync.holding ? [] : haps.filter(({ value }) => live.admits(value) && sounds.admits(value)),
    onTick(timeline, horizon) {
      for (const each of [player, live]) {
        if (sync.holding) each.stop();
        else each.tick(timeline, horizon);
      }
      sync.tick(timeline, horizon);
    },
    onPattern() {
      forgetLogged();
      // Flok sets one pane's pattern, and the stack of all panes a moment later.
      setTimeout(() => [player, live].forEach((each) => each.update()));
    },
    onSetCps: (cps) => sync.askTempo(cps),
    onStop() {
      player.stop();
      live.stop();
      sync.stop();
    },
  };

  strudel.registerSamplesPrefix(PREFIX, async (/** @type {string} */ address) => {
    const names = await sounds.load(address);
    // So that a signal has its track from the first event on.
    await Promise.all(names.map((name) => signals.load(name)));
    return [{}, ''];
  });
  addText(room, () => player.update());
  Object.assign(strudel, {
    /** @type {(loop: unknown, track: unknown) => unknown} */
    mouth: (loop, track) => signals.signal(loop, track, true),
    /** @type {(loop: unknown, track: unknown) => unknown} */
    track: (loop, track) => signals.signal(loop, track, false),
  });

  // Flok's transport runs before its first pattern. It takes its place while it is still silent.
  if (host.started && sync.landing) {
    const giveUp = new Promise((resolve) => setTimeout(resolve, LONGEST_JOIN_MS));
    await Promise.race([sync.placed(), giveUp]);
  }

  return () => {
    stopReporting();
    player.stop();
    live.close();
    room.close();
  };
}
