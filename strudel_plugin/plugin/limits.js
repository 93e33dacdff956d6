// The server's terms for a request, under their names in looper/rendering/request.py.

export const MAX_NOTES = 256;
export const MAX_RATE = 1024;
export const MAX_CYCLES = 1e6;
export const MIN_CPS = 1 / 30;
export const MAX_CPS = 20;
/** A cycle's audio runs this far into the next. */
export const OVERLAP_S = 0.01;
/** A sung note's consonants start at most this long before it. */
export const MAX_LEAD_S = 0.16;
