// Times Python's calls into JavaScript, at the two imports through which Pyodide makes them all.
import { performanceNow } from "../../platform";
import type { Session } from "../../session";

type Caller = (callee: unknown, second: unknown, third: unknown) => unknown;

const PREFIXES = { JsvFunction_CallBound: "", JsvFunction_Construct: "new " };

export function timeCallsToJs(session: Session, imports: WebAssembly.Imports): WebAssembly.Imports {
  const env = Object.create(imports.env ?? null);
  for (const [name, prefix] of Object.entries(PREFIXES)) {
    if (typeof env[name] !== "function") continue;
    Object.defineProperty(env, name, { value: timed(session, env[name], prefix), enumerable: true });
  }
  return Object.create(imports, { env: { value: env, enumerable: true } });
}

/** Pyodide's functions catch whatever the callee throws. */
function timed(session: Session, call: Caller, prefix: string): Caller {
  const shortestMs = session.config.minDurationUs / 1000;
  return (callee, second, third) => {
    const start = performanceNow();
    const result = call(callee, second, third);
    const duration = performanceNow() - start;
    if (duration >= shortestMs && !session.paused) {
      session.timeline.add("interop", prefix + nameOf(callee), start * 1000, duration * 1000);
    }
    return result;
  };
}

function nameOf(callee: unknown): string {
  try {
    const name: unknown = Object.getOwnPropertyDescriptor(callee, "name")?.value;
    return (typeof name === "string" && name.replace(/^(bound )+/, "")) || "(anonymous)";
  } catch {
    return "(anonymous)";
  }
}
