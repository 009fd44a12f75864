// Python's own events: collections, imports and exceptions.
import type { Session } from "../../session";
import pythonSource from "./events.py";
import type { Interpreter } from "./interpreter";

/** Once Python can run. */
export function observeInterpreter(session: Session, { python, handlers }: Interpreter): void {
  const { events, minDurationUs } = session.config;
  handlers.event = (kind = "", name = "", duration = "0", ...pairs) => {
    const detail = pairs.flatMap((key, at) => (at % 2 ? [] : [[key, typed(key, pairs[at + 1])]]));
    session.timeline.addEnded(
      kind,
      name,
      Number(duration),
      detail.length ? Object.fromEntries(detail) : undefined,
    );
  };
  if (!(["gc", "loader", "exceptions"] as const).some((group) => events.includes(group))) return;
  session.guard("Observing Python", () => {
    const module = python.loadModule("_wasmscope_events", pythonSource);
    python.call(module, "install", events.join(" "), String(minDurationUs));
  });
}

/** Python's arguments arrive as text. */
function typed(key: string, text: string | undefined): unknown {
  if (key === "failed") return true;
  return ["generation", "collected", "line"].includes(key) ? Number(text) : text;
}
