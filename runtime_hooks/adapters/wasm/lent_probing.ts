// A worklet cannot reach the collector, or time anything finely, so its page does both for it.
import type { Lender, ProbingServices } from "../../lending/lending";
import type { Session } from "../../session";
import type { Manifest } from "./manifest";
import { collectorProber, type Prober } from "./probing";

export function probingServices(session: Session): ProbingServices {
  const prober = collectorProber(session);
  return {
    probe: (original) => prober.probe(original, false),
    rehearse(manifest) {
      prober.rehearse(manifest as Manifest, false);
      session.calibration.whenIdle();
    },
  };
}

export function borrowedProber(page: Lender, threadName: string): Prober {
  return {
    probe: (original) => page.ask("probe", original),
    probeNow() {
      throw new Error(
        `\`new WebAssembly.Module\` cannot wait for the collector in the ${threadName}. ` +
          "Use `WebAssembly.compile`, there or on the page.",
      );
    },
    rehearse: (manifest) => void page.ask("rehearse", manifest),
  };
}
