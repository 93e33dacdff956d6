// The singing mode: numbers a melody's notes, so that each gets the next syllable.

import { modulo } from './numbers.js';
import { read } from './reading.js';
import { strudel } from './strudel.js';

// Counting from cycle 0 would take ever longer, so each earlier block of this many cycles is taken
// to have as many notes as the first. That is exact for any melody whose length divides it.
const BLOCK_CYCLES = 96;

/**
 * The numbers depend on the cycle alone, so every peer sings the same syllable.
 * @param {import('./strudel.js').Pattern} melody
 * @param {number | undefined} restartCycles
 */
function numbered(melody, restartCycles) {
  const block = restartCycles ?? BLOCK_CYCLES;
  /** @type {Map<number, number[]>} */
  const known = new Map();

  /** When a cycle's notes begin. A chord counts once. @param {number} cycle */
  function onsets(cycle) {
    if (known.size > 4 * block) known.clear();
    let begins = known.get(cycle);
    if (!begins) {
      /** @type {import('./strudel.js').Hap[]} */
      const haps = read({ steps: 1, notesLead: true }, () => melody.queryArc(cycle, cycle + 1));
      const starting = haps.filter((hap) => hap.hasOnset());
      begins = [...new Set(starting.map((hap) => Number(hap.whole.begin)))];
      known.set(cycle, begins);
    }
    return begins;
  }

  /** @type {(from: number, to: number) => number} */
  function count(from, to) {
    let total = 0;
    for (let cycle = Math.floor(from); cycle < to; cycle++) {
      total += onsets(cycle).filter((begin) => begin >= from && begin < to).length;
    }
    return total;
  }

  /** @param {number} begin */
  function numberAt(begin) {
    const blocks = Math.round((begin - modulo(begin, block)) / block);
    const before = restartCycles || !blocks ? 0 : blocks * count(0, block);
    return before + count(blocks * block, begin);
  }

  return new strudel.Pattern((/** @type {any} */ state) =>
    read({ notesLead: true }, () => melody.query(state)).map(
      (/** @type {import('./strudel.js').Hap} */ hap) =>
        hap.withValue((/** @type {import('./strudel.js').Value} */ value) => ({
          ...value,
          syllable: value.syllable ?? numberAt(Number(hap.wholeOrPart().begin)),
          sing: true,
        })),
    ),
  );
}

export function addSing() {
  strudel.Pattern.prototype.sing = function (/** @type {any} */ cycles) {
    const restart = cycles === undefined ? undefined : strudel.reify(cycles).firstCycle()[0]?.value;
    if (cycles !== undefined && !(restart > 0 && restart <= 1024)) {
      throw new Error(
        'sing() takes the number of cycles, up to 1024, after which the words restart',
      );
    }
    return numbered(this, restart);
  };
}
