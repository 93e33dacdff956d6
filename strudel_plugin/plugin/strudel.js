// Strudel as both of its hosts expose it: through globals, so that the plugin imports nothing.

/**
 * @typedef {any} Pattern
 * @typedef {any} Hap an event of a pattern: `whole`, `part`, `value` and `context`
 * @typedef {Record<string, any>} Value an event's controls
 */

/** @type {Record<string, any>} */
export const strudel = globalThis;

/**
 * Write to Strudel's log, or to the console on a page that has none.
 * @param {string} message
 * @param {'error' | 'warning'} [type]
 */
export function log(message, type) {
  (strudel.logger ?? console.log)(`[samuel] ${message}`, type);
  // Flok shows no log. Its toasts are where its users read Strudel's errors.
  if (type === 'error') strudel.strudel?._onError?.(`[samuel] ${message}`);
  if (type === 'warning') strudel.strudel?._onWarning?.(`[samuel] ${message}`);
}

/** @type {Set<string>} */
const said = new Set();

/** For what would otherwise be said on every cycle. @type {typeof log} */
export function logOnce(message, type) {
  if (!said.has(message)) log(message, type);
  said.add(message);
}

/** Let `logOnce` speak again, as the code has changed. */
export const forgetLogged = () => said.clear();
