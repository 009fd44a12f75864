// Lets the thread measure what each kind of Python probe costs here.

import { REHEARSAL_LOOP } from "../../assembly/pyodide/verdicts";
import { REHEARSED_FUNCTION } from "../../assembly/recorder/layout";
import type { Session } from "../../session";
import type { CApi } from "./c_api";
import loopsSource from "./rehearsals.py";

// A resume costs what a call does, except with --builtins, where only the call raises a third event.
export const PROBES = {
  function: "python",
  generator: "python-generator",
  builtin: "python-builtin",
};

const PROBED_MODULE = "_wasmscope_probed";
// By the name of its loop.
const LINE_REHEARSALS = new Map([
  ["_called_lines", { kind: "python-line", everyHit: false }],
  ["_called_turns", { kind: "python-turn", everyHit: true }],
]);
const BARE_MODULE = "_wasmscope_bare";

/** Returns what to call when a function gets lines. */
export function addRehearsals(session: Session, python: CApi): (everyHit: boolean) => void {
  const probed = python.loadModule(PROBED_MODULE, loopsSource);
  const bare = python.loadModule(BARE_MODULE, loopsSource);
  const add = (kind: string, loop: string) => {
    const playIn = (module: number) => (calls: number) =>
      python.isRunning() && python.tryCall(module, "play", loop, String(calls)) === "True";
    session.calibration.add({ kind, runtime: "python", probed: playIn(probed), bare: playIn(bare) });
  };
  add(PROBES.function, "functions");
  if (session.config.builtins) {
    add(PROBES.generator, "generators");
    add(PROBES.builtin, "c_functions");
  }
  return (everyHit) => {
    for (const [loop, each] of LINE_REHEARSALS) if (everyHit || !each.everyHit) add(each.kind, loop);
    if (everyHit) session.calibration.rehearseOften();
  };
}

export function rehearsedLines(module: string, qualifiedName: string): { everyHit: boolean } | undefined {
  return module === PROBED_MODULE ? LINE_REHEARSALS.get(qualifiedName) : undefined;
}

/** What stands for a function of the loops that have probes. */
export function rehearsedId(module: string, qualifiedName: string): number | undefined {
  if (module !== PROBED_MODULE) return undefined;
  return qualifiedName.startsWith("_called") ? REHEARSED_FUNCTION : REHEARSAL_LOOP;
}
