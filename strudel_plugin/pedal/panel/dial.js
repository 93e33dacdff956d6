// The state of the pedal at a glance: a ring that fills, the count, the level, the loop's name.

import { BEATS } from '../count-in.js';
import { element, field, plural, redraw, setText } from '../dom.js';
import { modulo } from '../../plugin/numbers.js';
import { tidy } from '../pedal.js';
import { remember } from '../settings.js';

/** @import { Pedal } from '../pedal.js' */

const LENGTHS = [1, 2, 3, 4, 6, 8, 12, 16];
const METER_FLOOR_DB = -60;
const CLIPPING = 0.99;

/**
 * @param {Pedal} pedal
 * @returns {{count: string, caption: string, fill: number}}
 */
function reading({ state, recorder, transport, loop, microphone, audition, session, name }) {
  const { time, timeline } = transport;
  if (recorder.current) {
    const { startCycle, cycles, timeline: takeTimeline } = recorder.current.recording;
    const sung = takeTimeline.cycleAt(time) - startCycle;
    if (state === 'counting') {
      return { count: `${Math.ceil(-sung * BEATS)}`, caption: 'count-in', fill: modulo(sung, 1) };
    }
    const cycle = Math.min(Math.floor(sung) + 1, cycles ?? Infinity);
    const fill = cycles ? sung / cycles : sung % 1;
    const caption = state === 'overdubbing' ? 'overdub' : 'rec';
    return { count: cycles ? `${cycle}/${cycles}` : `${cycle}`, caption, fill };
  }
  if (state !== 'idle')
    return { count: '…', caption: state === 'saving' ? state : 'listen', fill: 1 };
  if (loop?.now && timeline && (audition.has(name) || session.isPlayed(name))) {
    const { offset, cycles } = loop.now;
    const position = modulo(timeline.cycleAt(time) - offset, cycles);
    return {
      count: `${Math.floor(position) + 1}/${cycles}`,
      caption: 'playing',
      fill: position / cycles,
    };
  }
  const caption = microphone.stream ? 'armed' : loop?.now ? 'ready' : 'empty';
  return { count: loop?.now ? `${loop.now.cycles}` : '–', caption, fill: 0 };
}

/** @param {Pedal} pedal */
export function dial(pedal) {
  const [count, caption] = [element('b'), element('small')];
  const ring = element('div', { class: 'ring', role: 'timer' }, count, caption);

  const known = element('datalist', { id: 'loops' });
  const name = element('input', { list: 'loops', autocapitalize: 'none', spellcheck: 'false' });
  name.addEventListener('input', () => pedal.select(name.value));

  const lengths = LENGTHS.map((cycles) => new Option(`${cycles}`, `${cycles}`));
  const length = element('select', {}, new Option('free', 'free'), ...lengths);
  length.value = `${pedal.cycles ?? 'free'}`;
  length.addEventListener('change', () => {
    pedal.cycles = Number(length.value) || null;
    remember('cycles', { count: pedal.cycles });
  });

  const meter = element('div', { class: 'meter', role: 'meter', 'aria-label': 'Input level' });
  const fields = element(
    'div',
    { class: 'row' },
    field('Loop name', name),
    field('Cycles', length),
    known,
  );
  let level = 0;

  return {
    element: element('div', { class: 'dial' }, ring, element('div', {}, fields, meter)),
    update() {
      const now = reading(pedal);
      setText(count, now.count);
      setText(caption, now.caption);
      ring.style.setProperty('--fill', now.fill.toFixed(3));
      if (tidy(name.value) !== pedal.name) name.value = pedal.name;

      level = Math.max(pedal.microphone.level, 0.7 * level);
      const percent = Math.round(100 * Math.max(0, 1 - (20 * Math.log10(level)) / METER_FLOOR_DB));
      meter.ariaValueNow = `${percent}`;
      meter.style.setProperty('--level', `${percent}%`);
      meter.classList.toggle('clipping', level >= CLIPPING);

      const labels = [...pedal.room.loops.values()].map(({ name, now }) => [
        name,
        now ? plural(now.cycles, 'cycle') : 'deleted',
      ]);
      redraw(known, labels, ([value, label]) => new Option(label, value));
    },
  };
}
