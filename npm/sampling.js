// Turns on the sampler of a page and of its workers, and passes on what it gives. The shim begins and ends each
// batch. collector/browser/sampling.py does the same for the Python API.
import { setTimeout as delay } from "node:timers/promises";

/** @import { CDPSession, Page } from "@playwright/test" */
/** @typedef {string[]} Route The sessions that lead from a page to one of its workers. */

const HAND_IN = "globalThis.wasmscope?.[Symbol.for('wasmscope.samples')]?.() ?? true";
const HAND_IN_ID = 2;
const AUTO_ATTACH = {
  autoAttach: true,
  waitForDebuggerOnStart: false,
  flatten: false,
  filter: [{ type: "worker" }],
};
const EVENTS = /** @type {const} */ ([
  "Profiler.consoleProfileStarted",
  "Profiler.consoleProfileFinished",
  "Target.attachedToTarget",
  "Target.detachedFromTarget",
  "Target.receivedMessageFromTarget",
]);
// A thread that is stuck, or parked for good, never answers.
const ANSWER_WAIT_MS = 2000;
const POLL_MS = 5;

export class Sampling {
  /** @type {Map<string, Route>} */
  #workers = new Map();
  /** @type {Set<string>} */
  #asked = new Set();
  /** The titles of the batches that have begun and not yet come. */
  #open = new Set();
  #page;
  #session;
  #deliver;

  /**
   * @param {Page} page
   * @param {CDPSession} session
   * @param {(event: unknown) => void} deliver
   */
  constructor(page, session, deliver) {
    this.#page = page;
    this.#session = session;
    this.#deliver = deliver;
    for (const method of EVENTS) session.on(method, (event) => this.#hear(method, event, []));
  }

  /** @param {Route} route */
  async turnOn(route = []) {
    await Promise.all([
      this.#send(route, "Profiler.enable"),
      this.#send(route, "Target.setAutoAttach", AUTO_ATTACH),
    ]);
  }

  /** Has every thread hand in its samples so far. */
  async collect() {
    const handedIn = await this.#page.waitForFunction(HAND_IN, null, { timeout: ANSWER_WAIT_MS });
    const title = await handedIn.jsonValue();
    const due = Date.now() + ANSWER_WAIT_MS;
    this.#asked = new Set(this.#workers.keys());
    for (const route of this.#workers.values())
      void this.#send(route, "Runtime.evaluate", { expression: HAND_IN }, HAND_IN_ID);
    while ((this.#open.has(title) || this.#asked.size) && Date.now() < due) await delay(POLL_MS);
  }

  /**
   * @param {string} method
   * @param {any} event
   * @param {Route} route
   */
  #hear(method, event, route) {
    const child = [...route, event?.sessionId];
    if (method === "Profiler.consoleProfileStarted") {
      this.#open.add(event.title);
      if (route.length) this.#workers.set(route.join(), route);
    } else if (method === "Profiler.consoleProfileFinished") {
      this.#open.delete(event.title);
      this.#deliver(event);
    } else if (method === "Target.attachedToTarget") void this.turnOn(child);
    else if (method === "Target.detachedFromTarget") {
      for (const key of [...this.#workers.keys()].filter((each) => each.startsWith(child.join()))) {
        this.#workers.delete(key);
        this.#asked.delete(key);
      }
    } else if (method === "Target.receivedMessageFromTarget") {
      const message = JSON.parse(event.message);
      if (message.id === HAND_IN_ID) this.#asked.delete(child.join());
      this.#hear(message.method, message.params, child);
    }
  }

  /**
   * Playwright has no sessions with workers, so their messages go through their page's.
   * @param {Route} route
   * @param {any} method
   * @param {object} params
   * @returns {Promise<unknown>}
   */
  #send(route, method, params = {}, id = 1) {
    // A page that closes fails whatever is sent to it.
    if (!route.length) return this.#session.send(method, params).catch(() => {});
    const wrapped = { sessionId: route.at(-1), message: JSON.stringify({ id, method, params }) };
    return this.#send(route.slice(0, -1), "Target.sendMessageToTarget", wrapped);
  }
}
