/**
 * An element with attributes and children. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {(event: MouseEvent) => unknown} onClick
 * @param {Record<string, string>} [attributes]
 */
export function button(text, onClick, attributes = {}) {
  const made = element('button', { type: 'button', ...attributes }, text);
  made.addEventListener('click', onClick);
  return made;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.setAttribute('aria-label', label);
  return element('label', { class: 'field' }, element('span', {}, label), control);
}

/**
 * Leaves unchanged text alone, which screen readers would otherwise announce again.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Fills a container with one child per item, and leaves it alone while the items stay the same.
 * @template Item
 * @param {Element} container
 * @param {Item[]} items compared as JSON
 * @param {(item: Item) => Node} draw
 */
export function redraw(container, items, draw) {
  const description = JSON.stringify(items);
  if (drawn.get(container) === description) return;
  drawn.set(container, description);
  container.replaceChildren(...items.map(draw));
}

/**
 * @param {string} label
 * @param {() => string} text what goes to the clipboard
 */
export function copyButton(label, text) {
  const made = button(label, async () => {
    try {
      // The clipboard answers only the focused window, which in Flok is not the plugin's own.
      await made.ownerDocument.defaultView?.navigator.clipboard.writeText(text());
      made.textContent = 'Copied';
      setTimeout(() => (made.textContent = label), 1500);
    } catch {
      prompt('Copy this:', text());
    }
  });
  return made;
}

/**
 * The server's messages start in lower case.
 * @param {string} message
 */
export const sentence = (message) =>
  message.replace(/^[a-z](?=[a-z]*[ '])/, (first) => first.toUpperCase());
