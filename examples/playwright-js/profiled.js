// Import `test` from here, and each page load is recorded into a running `collector serve`.
import { test as base } from "@playwright/test";

const COLLECTOR = process.env.WASMSCOPE_URL ?? "http://127.0.0.1:8765";

export const test = base.extend({
  context: async ({ context }, use) => {
    const shim = await fetch(new URL("/shim.js", COLLECTOR));
    await context.addInitScript(await shim.text());
    await use(context);
    // Closing the context would cut off the last counts.
    const finish = () => Reflect.get(globalThis, "wasmscope")?.finish();
    const frames = context.pages().flatMap((page) => page.frames());
    await Promise.allSettled(frames.map((frame) => frame.evaluate(finish)));
  },
});

/**
 * Name what the app runs during `step`.
 * @param {import("@playwright/test").Page} page
 * @param {string} name
 * @param {() => Promise<unknown>} step
 */
export async function section(page, name, step) {
  const end = await page.evaluateHandle((text) => Reflect.get(globalThis, "wasmscope").section(text), name);
  try {
    await step();
  } finally {
    await end.evaluate((close) => close());
  }
}
