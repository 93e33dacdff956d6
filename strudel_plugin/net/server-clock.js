// The server's time, estimated from pings.

const FIRST_PINGS = 24;
const FIRST_INTERVAL_MS = 50;
const INTERVAL_MS = 500;
const ENOUGH_PINGS = 4;
// Long enough to hold a quick trip each way, short enough that the clocks barely drift in it.
const KEPT_PINGS = 80;
const DEAD_AFTER_S = 8;

const localTime = () => performance.now() / 1000;

export class ServerClock {
  /** Each ping's bounds on the server's time minus ours. @type {{low: number, high: number}[]} */
  #bounds = [];
  #timer = 0;
  /** The server's time minus `performance.now()`, in seconds. */
  offset = 0;

  /**
   * Ping until `stop`. Resolves once the estimate is usable.
   * @param {() => Promise<Record<string, any>>} ping
   * @param {() => void} onDead called when the server has stopped answering
   * @returns {Promise<void>}
   */
  start(ping, onDead) {
    this.#bounds = [];
    let unanswered = 0;
    let sent = 0;
    return new Promise((resolve) => {
      const send = () => {
        // Counted in pings and not in seconds, as a hidden page's timers may be minutes apart.
        if (sent > FIRST_PINGS && unanswered * INTERVAL_MS > DEAD_AFTER_S * 1000) return onDead();
        this.#timer = setTimeout(send, ++sent < FIRST_PINGS ? FIRST_INTERVAL_MS : INTERVAL_MS);
        const sentAt = localTime();
        unanswered++;
        ping().then(
          ({ time }) => {
            unanswered = 0;
            this.#learn(time - localTime(), time - sentAt);
            if (this.#bounds.length >= ENOUGH_PINGS) resolve();
          },
          () => (unanswered = 0),
        );
      };
      send();
    });
  }

  stop() {
    clearTimeout(this.#timer);
  }

  /**
   * The quickest trip out and the quickest trip back need not belong to one ping.
   * @param {number} low
   * @param {number} high
   */
  #learn(low, high) {
    // Bounds that contradict the new ones are from before a clock stepped, as it does in sleep.
    const consistent = this.#bounds.filter((old) => old.low <= high && old.high >= low);
    this.#bounds = [...consistent.slice(1 - KEPT_PINGS), { low, high }];
    const floor = Math.max(...this.#bounds.map((bound) => bound.low));
    const ceiling = Math.min(...this.#bounds.map((bound) => bound.high));
    this.offset = (floor + ceiling) / 2;
  }
}
