// What app_api/wasmscope.py calls, in any Python.
import { nowUs } from "../platform";
import type { Session } from "../session";

/** Called from Python as `_wasmscope.host(name, *arguments)`. Arguments arrive as text. */
export type HostHandlers = Record<string, (...args: string[]) => unknown>;

export function appHandlers(session: Session): HostHandlers {
  const open = new Map<number, () => void>();
  let lastSection = 0;
  return {
    now: nowUs,
    start: () => session.setPaused(false),
    stop: () => session.setPaused(true),
    mark: (name = "", ...pairs) => {
      const entries = pairs.flatMap((key, at) => (at % 2 ? [] : [[key, pairs[at + 1]]]));
      session.timeline.add(
        "mark",
        name,
        nowUs(),
        0,
        entries.length ? Object.fromEntries(entries) : undefined,
      );
    },
    open: (name = "") => {
      open.set(++lastSection, session.timeline.open("section", name));
      return lastSection;
    },
    close: (id) => {
      open.get(Number(id))?.();
      open.delete(Number(id));
    },
  };
}
