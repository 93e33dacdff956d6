// What a room's import line loads: the plugin, and the pedal's panel.

import { addLiveSwitch } from './live/switch.js';
import { mountPanel } from './pedal/panel.js';
import { Host } from './plugin/host.js';
import { install } from './plugin/install.js';
import { session } from './plugin/session.js';

/**
 * A page plays in one room. Importing the same room again changes nothing, and importing another
 * leaves the first.
 * @type {{host: Host, session?: typeof session, leave?: () => void}}
 */
const page = Reflect.get(globalThis, 'samuel') ?? { host: new Host() };
Reflect.set(globalThis, 'samuel', page);

if (page.session !== session) {
  page.leave?.();
  page.session = session;
  const leaveRoom = await install(session, page.host);
  const panel = mountPanel(session);
  if (session.live) addLiveSwitch(panel, session.live);
  page.leave = () => {
    panel.remove();
    leaveRoom();
  };
}

export { session };
