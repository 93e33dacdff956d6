// The live voice and the vocoder, as the plugin sees them. Nothing runs until one is first used.

import { clamp } from '../plugin/numbers.js';
import { logOnce, strudel } from '../plugin/strudel.js';
import { Choir, isLive } from './choir.js';
import { Stream } from './stream.js';
import { LIVE } from './terms.js';
import { addVocode, isCarrier, Vocoders } from './vocoders.js';

export class Live {
  /** The microphone, while a person has it on air. @type {AudioNode | null} */
  source = null;
  /** @type {Stream | undefined} */
  #stream;
  /** @type {Choir | undefined} */
  #choir;
  /** @type {Vocoders | undefined} */
  #vocoders;
  #session;
  #host;

  /**
   * @param {import('../plugin/session.js').Session} session
   * @param {import('../plugin/host.js').Host} host
   */
  constructor(session, host) {
    this.#session = session;
    this.#host = host;
    /** @type {(time: number, value: any, onended: () => void) => unknown} */
    const trigger = (_, value, onended) => value.samuel?.connect(onended);
    strudel.registerSound(LIVE, trigger, { type: 'samuel' });
    addVocode(() => {
      this.#vocoders ??= new Vocoders(this.stream, session.room, () => this.#hearsMicrophone());
    });
  }

  get stream() {
    return (this.#stream ??= new Stream(this.#session.context));
  }

  /** @param {AudioNode | null} source */
  listenTo(source) {
    const { stream } = this;
    this.#choir ??= new Choir(stream, this.#host);
    this.source = source;
    stream.listenTo(source);
    if (!source) this.#choir.stop();
  }

  /** Whether Strudel should play an event itself. @param {any} value */
  admits(value) {
    if (isLive(value)) this.#hearsMicrophone();
    return !isCarrier(value);
  }

  /** @type {import('../plugin/host.js').Listener['onTick']} */
  tick(timeline, horizon) {
    if (this.source) this.#choir?.tick(timeline, horizon);
    this.#vocoders?.tick(this.#host.pattern, timeline, horizon);
  }

  /** The pattern has changed. */
  update() {
    this.#choir?.update();
  }

  stop() {
    this.#choir?.stop();
    this.#vocoders?.stop();
  }

  close() {
    this.stop();
    this.#stream?.close();
  }

  /**
   * One of the singer's own tracks, as it is now.
   * @param {string} name
   * @param {boolean} scaled from 0 to 1, or in its own unit
   */
  track(name, scaled) {
    const spans = this.#hearsMicrophone() && this.stream.spans;
    if (!spans) return 0;
    if (!Object.hasOwn(spans, name)) {
      logOnce(`there is no track "${name}"; try ${Object.keys(spans).join(', ')}`, 'error');
      return 0;
    }
    const value = this.stream.mouth('heard')?.track(name)[0] ?? 0;
    const [low, high] = spans[name];
    return scaled ? clamp((value - low) / (high - low), 0, 1) : value;
  }

  /** For drawing: the mouth as it is played, or else the singer's own. @returns {import('../plugin/heard.js').Heard[]} */
  heardAt() {
    const mouth = this.#stream?.mouth('played') ?? this.#stream?.mouth('heard');
    if (!mouth) return [];
    const [frame, diameters] = [mouth.at(0), mouth.diametersAt(0)];
    return [{ name: LIVE, position: null, syllable: undefined, frame, diameters }];
  }

  /** In a jam, every peer runs the code and few of them sing, so this is said once and calmly. */
  #hearsMicrophone() {
    if (this.source) return true;
    const listens = this.#session.room.welcome?.listen_only;
    const cause = listens ? 'on a listen-only link' : 'until you press Live in the Samuel panel';
    logOnce(`"${LIVE}" is your own microphone, and is silent ${cause}`, 'warning');
    return false;
  }
}
