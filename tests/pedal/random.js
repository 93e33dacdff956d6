/** Seeded numbers from 0 to 1. */
export function seeded(state) {
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
