// Carries blocks between the worklet and the server. It has a thread of its own, so that neither
// drawing nor evaluating code can hold up the voice.

import { Connection } from '../net/connection.js';
import { samplesOf } from '../net/sound.js';
import { toPcm } from '../pedal/pcm.js';
import { mouthAt, noteAt } from './plan.js';
import { BLOCK_S, LONGEST_DELAY_S, MAX_VOICES } from './terms.js';

// Any more would be too old to play by the time they were answered.
const MOST_UNANSWERED = Math.ceil(LONGEST_DELAY_S / BLOCK_S);
const GIVE_UP_BLOCKS = Math.ceil(3 / BLOCK_S);
const BLOCKS_PER_MOUTH = 3;

/** @type {import('./plan.js').Plan} */
let plan = { voices: [], carriers: [] };
let unanswered = 0;
let heldBack = 0;

const url = new URL('../ws/live', import.meta.url).href.replace(/^http/, 'ws');
const connection = new Connection(url, {
  onMessage: ({ tracks, message }) => postMessage({ spans: tracks, refusal: message }),
  onClose() {},
});

/**
 * @param {{number: number, ends: number, inputs: (Float32Array | undefined)[]}} block
 * @param {MessagePort} worklet
 */
async function relay({ number, ends, inputs }, worklet) {
  if (unanswered >= MOST_UNANSWERED) {
    if (++heldBack === GIVE_UP_BLOCKS) connection.reopen();
    return;
  }
  heldBack = 0;
  const [microphone, ...fed] = inputs.map((samples) => samples && toPcm(samples));
  // A block moves from one note to the next, and that is over about when the next begins.
  const notes = plan.voices.map((lines) => noteAt(lines, ends + BLOCK_S / 2));
  const carriers = plan.carriers.map((steps, slot) => {
    const mouth = mouthAt(steps, ends);
    return mouth && fed[slot] && { ...mouth, samples: fed[slot] };
  });
  const block = { microphone, notes, carriers, mouth: number % BLOCKS_PER_MOUTH === 0 };
  unanswered++;
  try {
    const {
      voices = [],
      vocoded = [],
      heard,
      played,
    } = await connection.request({ type: 'block', ...block });
    const sounds = [...Array.from({ length: MAX_VOICES }, (_, slot) => voices[slot]), ...vocoded];
    worklet.postMessage({ number, sounds: sounds.map((sound) => sound && samplesOf(sound)) });
    if (heard || played) postMessage({ mouths: { heard, played } });
  } catch (error) {
    const { code, message } = /** @type {import('../net/connection.js').RoomError} */ (error);
    if (code !== 'offline') postMessage({ refusal: message });
  }
  unanswered--;
}

onmessage = ({ data, ports: [worklet] }) => {
  plan = { ...plan, ...data };
  if (worklet) worklet.onmessage = (block) => relay(block.data, worklet);
};
