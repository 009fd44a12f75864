// This thread's side of lending.ts.

import { lend, type ProbingServices } from "../lending/lending";
import { fetchQuietly } from "../lending/quiet_fetch";
import { delay } from "../platform";
import type { Session } from "../session";
import { startTransport } from "../transport/own_link";
import type { FromLender } from "../transport/worker";

/** Serves one child, and returns what to call when it has ended. */
export function serveChild(
  session: Session,
  port: MessagePort,
  worklet?: { transport: MessagePort; probing: ProbingServices },
): () => void {
  let transport: Worker | undefined;
  const tell = (message: FromLender, ...transfer: Transferable[]) =>
    transport?.postMessage(message, transfer);
  lend(port, {
    transport(given = worklet?.transport) {
      if (!given) return;
      const worker = startTransport();
      transport = worker;
      tell({ type: "lend", port: given }, given);
      session.waitFor(
        new Promise<void>((resolve) => {
          worker.onmessage = ({ data }) => ["connected", "failed"].includes(data.type) && resolve();
          worker.onerror = (event) => {
            event.preventDefault();
            session.warn("no-worker");
            resolve();
          };
        }),
      );
    },
    fetchQuietly: (url) => fetchQuietly(session.config, url),
    delay,
    ...worklet?.probing,
  });
  return () => tell({ type: "orphaned" });
}
