// Finds and starts the Python collector.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

const IN_VENV = process.platform === "win32" ? ".venv/Scripts/collector.exe" : ".venv/bin/collector";
const KEPT_LOG_LENGTH = 4000;

/**
 * `ended` gives the reason to tell the user, whenever the collector ends.
 * @param {string[]} args
 * @param {string} folder where it runs, and so finds pyproject.toml and the store
 */
export function startCollector(args, folder) {
  const program = process.env.WASMSCOPE_COLLECTOR || inVirtualEnvironment(folder) || "collector";
  // Its output is read here, so it must be plain text. It listens on loopback alone, and needs no token.
  const { FORCE_COLOR: _colour, WASMSCOPE_TOKEN: _token, ...env } = process.env;
  const child = spawn(program, args, { cwd: folder, env: { ...env, PYTHONUTF8: "1" } });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    log = (log + text).slice(-KEPT_LOG_LENGTH);
  });
  // A write to a collector that has ended is reported by `ended`.
  child.stdin.on("error", () => {});
  /** @type {Promise<string>} */
  const ended = new Promise((resolve) => {
    child.on("error", () => resolve(missing(program)));
    child.on("close", () => resolve(`\`${program} ${args[0]}\` has ended. ${log}`.trim()));
  });
  return { child, ended };
}

/** @param {string} name such as `minDuration` */
export function flagName(name) {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/**
 * @param {string} folder
 * @returns {string | undefined}
 */
function inVirtualEnvironment(folder) {
  if (existsSync(join(folder, IN_VENV))) return join(folder, IN_VENV);
  return dirname(folder) === folder ? undefined : inVirtualEnvironment(dirname(folder));
}

/** @param {string} program */
function missing(program) {
  return (
    `wasmscope needs its Python collector, and cannot run \`${program}\`. With Python 3.11 or later, run ` +
    "`pip install .` in a clone of wasmscope. Install it into this project's .venv, or put `collector` on PATH, " +
    "or give its path in WASMSCOPE_COLLECTOR."
  );
}
