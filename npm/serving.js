// The `collector serve` of a dev server: one that runs already, or one of its own.
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { flagName, startCollector } from "./collector.js";

const DEFAULT_PORT = 8765;
const ANSWER_WAIT_MS = 3000;

/** @typedef {{ key: string, url: Promise<string>, stop(): Promise<unknown> }} Served */

/**
 * By folder. A dev server restarts within its process, and may then load this file again.
 * @type {Map<string, Served>}
 */
const served = Reflect.get(globalThis, Symbol.for("wasmscope.served")) ?? new Map();
Reflect.set(globalThis, Symbol.for("wasmscope.served"), served);

/**
 * Gives the UI's URL.
 * @param {Omit<import("./vite.d.ts").Options, "isolation">} options
 * @param {string} folder
 * @param {(text: string) => void} warn
 */
export async function findOrServe({ port, ...options }, folder, warn) {
  const flags = flagsOf(options);
  const key = JSON.stringify([port, flags]);
  const earlier = served.get(folder);
  if (earlier?.key === key) return earlier.url;
  await earlier?.stop();

  const wanted = port ?? DEFAULT_PORT;
  const isTaken = wanted !== 0 && !(await isFree(wanted));
  // One that runs already has its own options.
  if (isTaken && !flags.length && (await isCollector(wanted))) return `http://127.0.0.1:${wanted}/`;
  return serve(["serve", `--port=${port ?? (isTaken ? 0 : wanted)}`, ...flags], key, folder, warn);
}

/**
 * @param {string[]} args
 * @param {string} key
 * @param {string} folder
 * @param {(text: string) => void} warn
 */
function serve(args, key, folder, warn) {
  const { child, ended } = startCollector(args, folder);
  const kill = () => child.kill();
  process.on("exit", kill);
  createInterface(child.stderr).on("line", (line) => line.startsWith("warning: ") && warn(line));
  /** @type {Promise<string>} */
  const url = new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = /^UI\s+(http:\S+)/.exec(line)?.[1];
      if (!address) return;
      for (const handle of [child, child.stdin, child.stdout, child.stderr]) Object(handle).unref();
      resolve(address);
    });
    void ended.then((reason) => {
      process.off("exit", kill);
      served.delete(folder);
      reject(new Error(reason));
    });
  });
  const stop = () => {
    child.ref();
    kill();
    return ended;
  };
  served.set(folder, { key, url, stop });
  return url;
}

/**
 * @param {import("./options.d.ts").RecordingOptions} options
 * @returns {string[]}
 */
function flagsOf(options) {
  return Object.entries(options).flatMap(([name, value]) => {
    if (name === "filters") return (value ?? []).flatMap(flagsOf);
    if (typeof value === "boolean") return [`--${value ? "" : "no-"}${flagName(name)}`];
    return [value ?? []].flat().map((each) => `--${flagName(name)}=${each}`);
  });
}

/** @param {number} port */
async function isFree(port) {
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch {
    return false;
  }
  await once(server.close(), "close");
  return true;
}

/** @param {number} port */
async function isCollector(port) {
  try {
    const response = await fetch(`http://127.0.0.1:${port}/shim.js`, {
      signal: AbortSignal.timeout(ANSWER_WAIT_MS),
    });
    return (await response.text()).includes("WASMSCOPE_SHIM");
  } catch {
    return false;
  }
}
