// One peer in its own browser, so that a crash or a hang costs one result.
import { launch } from "../tests/support/browser.mjs";

export const SLOW_MS = 5000; // a run this slow is measured once

class Late extends Error {}

export const failure = (error) => ({
  status: "error",
  ms: undefined,
  error: error.message.replace("page.evaluate: ", "").split("\n")[0],
});

export class Lane {
  constructor(name, url, timeoutMs) {
    Object.assign(this, { name, url, timeoutMs });
  }

  /** Calls a function of page.mjs. */
  async call(method, argument, limitMs = this.timeoutMs) {
    let timer;
    const deadline = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Late(`no answer in ${(limitMs / 1000).toFixed(1)} s`)), limitMs);
    });
    try {
      return await Promise.race([deadline, this.#call(method, argument)]);
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async #call(method, argument) {
    if (!this.browser) {
      this.browser = await launch();
      this.page = await this.browser.newPage();
      await this.page.goto(this.url);
      this.facts = { browser: this.browser.version(), ...(await this.#call("init", this.name)) };
    }
    return this.page.evaluate(async ([m, a]) => (await import("/bench/page.mjs"))[m](a), [method, argument]);
  }

  async close() {
    await this.browser?.close();
    this.browser = null;
  }

  /** Prepares, checks and warms one way. If its first run passes `patienceMs`, it is given up as "slower". */
  async #attempt(spec, way, patienceMs = Infinity) {
    try {
      if (!this.browser) await this.call("load", spec);
      const prepareMs = await this.call("prepare", way);
      if (prepareMs === null) return { way, status: "unsupported" };
      const overMs = Math.min(patienceMs, this.timeoutMs);
      const firstMs = await this.call("time", 0, overMs).catch((error) =>
        error instanceof Late ? null : Promise.reject(error),
      );
      if (firstMs === null) return { way, status: "slower", overMs };
      const error = await this.call("verify");
      if (error) return { way, status: "wrong", error };
      return { way, status: "ok", prepareMs, firstMs, ms: firstMs > SLOW_MS ? firstMs : await this.call("warmUp") };
    } catch (error) {
      return { way, ...failure(error) };
    }
  }

  /** Tries each of the peer's ways, and leaves the fastest correct one prepared and warm. `race` may be absent. */
  async choose(spec, race) {
    const tried = [];
    for (const way of await this.call("load", spec)) {
      const outcome = race?.foregone(this.name, way) ?? (await this.#attempt(spec, way, race?.patienceMs()));
      race?.record(this.name, outcome);
      tried.push(outcome);
    }
    let [best] = tried.filter(({ status }) => status === "ok").sort((a, b) => a.ms - b.ms);
    const resample = best && best.ms <= SLOW_MS && !race?.isFarBehind(best.ms);
    if (resample && best !== tried.at(-1)) best = await this.#attempt(spec, best.way);
    return {
      row: { ...(best ?? tried[0] ?? { status: "unsupported" }), ...(tried.length > 1 && { tried }) },
      resample,
    };
  }
}
