// Talks to `collector bridge`, which holds a test's recording: a line of JSON for each question and answer.
import { createInterface } from "node:readline";
import { startCollector } from "./collector.js";

/** As in collector/automation/bridge.py. */
const VERSION = 1;

export class Bridge {
  /** @type {((reply: { result?: unknown, error?: string, kind?: string }) => void)[]} */
  #waiting = [];
  #collector;

  /** @param {string} folder */
  constructor(folder) {
    this.#collector = startCollector(["bridge", String(VERSION)], folder);
    createInterface(this.#collector.child.stdout).on("line", (line) =>
      this.#waiting.shift()?.(JSON.parse(line)),
    );
  }

  /**
   * @param {string} name
   * @param {Record<string, unknown>} [args]
   * @returns {Promise<any>}
   */
  async ask(name, args = {}) {
    const { child, ended } = this.#collector;
    child.stdin.write(`${JSON.stringify({ name, args })}\n`);
    /** @type {{ result?: unknown, error?: string, kind?: string }} */
    const { result, error, kind } = await Promise.race([
      new Promise((resolve) => this.#waiting.push(resolve)),
      ended.then((reason) => ({ error: reason })),
    ]);
    if (error !== undefined) throw Object.assign(new Error(error), { name: kind ?? "CollectorError" });
    return result;
  }

  async close() {
    this.#collector.child.stdin.end();
    await this.#collector.ended;
  }
}
