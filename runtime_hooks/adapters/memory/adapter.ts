// Watches the memory of every module that another adapter has claimed. It rewrites nothing.
import type { Session } from "../../session";
import { fileName } from "../../urls";
import type { Adapter } from "../adapter";
import { MemoryCounters } from "./counters";

export function memoryAdapter(session: Session): Adapter {
  const counters = session.config.events.includes("memory") ? new MemoryCounters(session) : undefined;
  return {
    runtime: "memory",
    inspect({ claimedBy, url = "" }) {
      if (!claimedBy || !counters) return undefined;
      const name = claimedBy.memoryName ?? (fileName(url) || "wasm");
      return { instantiated: (instance, imports) => counters.watch(instance, imports, name) };
    },
  };
}
