// What the page, its worker and its worklet agree on with looper/server/live_messages.py.

export const LIVE = 'live';
export const MAX_VOICES = 8;
export const MAX_CARRIERS = 4;
export const STREAM_RATE = 44100;
export const HOP = 512;
export const BLOCK_S = HOP / STREAM_RATE;
/** From a block's first sample going in to its answer's coming out: the block, and three to spare. */
export const SHORTEST_DELAY_S = 0.047;
export const LONGEST_DELAY_S = 0.5;
