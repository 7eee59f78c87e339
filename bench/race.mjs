// A target depends only on the fastest correct peer, so time is not spent on peers that cannot be it.

const COMPILE_MS = 4000; // a first run may have to compile
const PATIENCE = 8;
const FAR_BEHIND = { times: 4, ms: 100 };

/** The peers' standing on one op and graph, over widths that grow. */
export class Race {
  #bestMs = Infinity;
  #givenUp = new Map();

  nextWidth() {
    this.#bestMs = Infinity;
  }

  record(peer, { way, status, ms, overMs }) {
    if (status === "ok") this.#bestMs = Math.min(this.#bestMs, ms);
    if (status === "slower") this.#givenUp.set(`${peer} ${way}`, overMs);
  }

  /** How long to wait for a first run. */
  patienceMs() {
    return COMPILE_MS + PATIENCE * this.#bestMs;
  }

  /** Whether a warm time is so far behind the leader's that more samples could not change the order. */
  isFarBehind(ms) {
    return ms > Math.max(FAR_BEHIND.ms, FAR_BEHIND.times * this.#bestMs);
  }

  /** The outcome of a way that was already, at a smaller width, far behind this width's leader. */
  foregone(peer, way) {
    const overMs = this.#givenUp.get(`${peer} ${way}`);
    return overMs && this.isFarBehind(overMs) ? { way, status: "slower", overMs, fromSmallerWidth: true } : undefined;
  }
}
