/** Cycle positions closer than this are the same moment. */
export const EPSILON = 1e-6;

/** The remainder that is never negative. @type {(value: number, period: number) => number} */
export const modulo = (value, period) => ((value % period) + period) % period;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @type {(value: number, decimals: number) => number} */
export const round = (value, decimals) => Math.round(value * 10 ** decimals) / 10 ** decimals;

/** @type {(a: number, b: number) => boolean} */
export const same = (a, b) => Math.abs(a - b) < EPSILON;
