// What happens around the calls: the groups of `--events`.
import type { Adapter } from "../adapters/adapter";
import type { Interpreter } from "../adapters/pyodide/interpreter";
import { isPage } from "../platform";
import type { Session } from "../session";
import { Activity } from "./activity";
import { Interactions } from "./interactions";
import { timeCallsToJs } from "./interop";
import { MemoryCounters } from "./memory";
import { observeErrors, observePerformance } from "./performance_entries";
import pythonSource from "./python_events.py";

/** Once per thread, in pages and workers. */
export function observeContext(session: Session): void {
  const { events } = session.config;
  session.guard("Observing the page", () => {
    if (events.includes("browser")) {
      const activity = new Activity(session);
      if (isPage) new Interactions(session, activity).listen();
      whenRelevant(session, () => observePerformance(session, activity));
    }
    session.on("ending", () => session.timeline.settle());
    if (events.includes("exceptions")) whenRelevant(session, () => observeErrors(session));
  });
}

/** Once Python can run. */
export function observeInterpreter(session: Session, { python, handlers }: Interpreter): void {
  const { events, minDurationUs } = session.config;
  handlers.event = (kind = "", name = "", seconds = "0", ...pairs) => {
    const duration = Number(seconds) * 1e6;
    const detail = pairs.flatMap((key, at) => (at % 2 ? [] : [[key, typed(key, pairs[at + 1])]]));
    session.timeline.addEnded(kind, name, duration, detail.length ? Object.fromEntries(detail) : undefined);
  };
  if (!["gc", "loader", "exceptions"].some((group) => events.includes(group))) return;
  session.guard("Observing Python", () => {
    const module = python.loadModule("_wasmscope_events", pythonSource);
    python.call(module, "install", events.join(" "), String(minDurationUs / 1e6));
    session.on("stop", () => python.call(module, "stop"));
  });
}

/** Sees every instance and rewrites nothing, so it comes after the adapters of the runtimes. */
export function contextAdapter(session: Session): Adapter {
  const { events } = session.config;
  const counters = events.includes("memory") ? new MemoryCounters(session) : undefined;
  return {
    runtime: "context",
    inspect({ claimedBy, url }) {
      if (!claimedBy) return undefined;
      const timesCalls = claimedBy === "python" && events.includes("interop");
      return {
        imports: (imports) => (timesCalls ? timeCallsToJs(session, imports) : imports),
        instantiated: (instance, imports) => counters?.watch(instance, imports, claimedBy, url),
      };
    },
  };
}

/** A frame or worker that runs no wasm stays out of the profile. */
function whenRelevant(session: Session, begin: () => void): void {
  let begun = false;
  const beginOnce = () => {
    if (!begun) session.guard("Observing the page", begin);
    begun = true;
  };
  if (isPage && window === top && location.protocol !== "about:") beginOnce();
  else session.on("busy", beginOnce);
}

/** Python's arguments arrive as text. */
function typed(key: string, text: string | undefined): unknown {
  if (key === "failed") return true;
  return ["generation", "collected", "line"].includes(key) ? Number(text) : text;
}
