// The Playwright fixture. The figures and the budgets are those of the Python API, which it asks.
import { dirname } from "node:path";
import { test as base } from "@playwright/test";
import { Bridge } from "./bridge.js";
import { flagName } from "./collector.js";
import { Sampling } from "./sampling.js";

export { expect } from "@playwright/test";

/** @import { BrowserContext, Page } from "@playwright/test" */
/** @import { Recording, Results, WasmscopeOptions } from "./playwright.d.ts" */

const READY_WAIT_MS = 6000;
// Starting Python and saving a profile are not the test's time.
const OWN_TIMEOUT_MS = 120_000;

/** @type {typeof base.extend<WasmscopeOptions & { wasmscope: Recording }, { wasmscopeBridge: Bridge }>} */
const extend = base.extend;

/** @type {typeof import("./playwright.d.ts").test} */
export const test = extend({
  wasmscopeOptions: [{}, { option: true }],

  wasmscopeBridge: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use, { config }) => {
      const bridge = new Bridge(config.configFile ? dirname(config.configFile) : process.cwd());
      await use(bridge);
      await bridge.close();
    },
    { scope: "worker", box: true, timeout: OWN_TIMEOUT_MS },
  ],

  // Automatic, so that it is there before a `beforeEach` loads the page.
  wasmscope: [
    async ({ context, wasmscopeBridge: bridge, wasmscopeOptions: options }, use, testInfo) => {
      const label = [testInfo.project.name, ...testInfo.titlePath].filter(Boolean).join(" › ");
      const output = options.store ? undefined : testInfo.outputPath("profile.wprof");
      const collectSamples = await attach(context, bridge, { label, output, ...options });
      await use(recordingOf(context, bridge, collectSamples));
      await untilReady(context);
      await collectSamples();
      const path = await bridge.ask("close");
      if (!path) return;
      testInfo.attachments.push({ name: "wasmscope profile", path, contentType: "application/vnd.sqlite3" });
      testInfo.annotations.push({ type: "wasmscope", description: `collector view ${path}` });
    },
    { auto: true, timeout: OWN_TIMEOUT_MS },
  ],
});

/**
 * Begins the recording. Gives the function that has the pages hand in their samples so far.
 * @param {BrowserContext} context
 * @param {Bridge} bridge
 * @param {object} settings
 */
async function attach(context, bridge, settings) {
  const { shim, js } = await bridge.ask("open", { settings: forPython(settings) });
  await context.addInitScript(shim);
  /** @type {Sampling[]} */
  const samplings = [];
  /** @param {Page} page */
  const prepare = async (page) => {
    const session = await context.newCDPSession(page);
    const sampling = js
      ? new Sampling(page, session, (event) => bridge.ask("samples", { event }).catch(() => {}))
      : undefined;
    if (sampling) samplings.push(sampling);
    await Promise.all([session.send("Page.setBypassCSP", { enabled: true }), sampling?.turnOn()]);
  };
  if (context.browser()?.browserType().name() === "chromium") {
    // A public site may otherwise not open a socket to this machine. An older Chromium has no such permission.
    await context.grantPermissions(["local-network-access"]).catch(() => {});
    context.on("page", (page) => prepare(page).catch(() => {}));
    await Promise.allSettled(context.pages().map(prepare));
  }
  return () => Promise.allSettled(samplings.map((sampling) => sampling.collect()));
}

/**
 * A page that compiled its module synchronously can have counted calls before its socket is open.
 * @param {BrowserContext} context
 */
async function untilReady(context) {
  const isReady = async () => {
    await Reflect.get(globalThis, "wasmscope")?.[Symbol.for("wasmscope.ready")]?.();
    return true;
  };
  // A page that is closed, crashed or stuck is noted in the profile.
  await Promise.allSettled(
    context.pages().map((page) => page.waitForFunction(isReady, null, { timeout: READY_WAIT_MS })),
  );
}

/**
 * @param {BrowserContext} context
 * @param {Bridge} bridge
 * @param {() => Promise<unknown>} collectSamples
 * @returns {Recording}
 */
function recordingOf(context, bridge, collectSamples) {
  /** @type {Bridge["ask"]} */
  const askWhenReady = async (name, args) => {
    await untilReady(context);
    return bridge.ask(name, args);
  };
  return {
    async section(name, step) {
      const start = await askWhenReady("boundary");
      try {
        return await step();
      } finally {
        await askWhenReady("end_section", { name, start_us: start });
      }
    },
    results(section, occurrence) {
      const read = () => askWhenReady("results", { section, occurrence });
      return resultsOf(bridge, collectSamples().then(read));
    },
  };
}

/**
 * @param {Bridge} bridge
 * @param {Promise<number>} reading
 * @returns {Results}
 */
function resultsOf(bridge, reading) {
  // Its failure is that of each question.
  reading.catch(() => {});
  /** @type {Bridge["ask"]} */
  const ask = async (question, args) => bridge.ask("query", { number: await reading, question, ...args });
  return {
    // As a step, a failure is shown at the test's own line.
    assertBudget: (name, budget) =>
      base.step(`Budget of ${name}`, () => ask("assert_budget", { name, ...forPython(budget) }), {
        box: true,
      }),
    function: (name) => ask("function", { name }),
    callers: (name) => ask("callers", { name }),
    top: (count, by) => ask("top", { count, by: by && pythonName(by) }),
    has: (name) => ask("has", { name }),
    summary: () => ask("summary"),
  };
}

/** @param {object} settings */
function forPython(settings) {
  return Object.fromEntries(Object.entries(settings).map(([name, value]) => [pythonName(name), value]));
}

/** @param {string} name */
function pythonName(name) {
  return flagName(name).replaceAll("-", "_");
}
