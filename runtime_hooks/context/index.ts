// What happens around the calls: the groups of `--events`.
import { isPage } from "../platform";
import type { Session } from "../session";
import { Activity } from "./activity";
import { observeFrames } from "./frames";
import { Interactions } from "./interactions";
import { observeErrors, observePerformance } from "./performance_entries";

/** Once per thread, in pages and workers. */
export function observeContext(session: Session): void {
  const { events } = session.config;
  session.guard("Observing the page", () => {
    if (events.includes("browser")) {
      const activity = new Activity(session);
      if (isPage) new Interactions(session, activity).listen();
      whenRelevant(session, () => observePerformance(session, activity));
      observeFrames(session, () => isTopPage() || session.runtimes.size > 0);
    }
    session.on("ending", () => session.timeline.settle());
    if (events.includes("exceptions")) whenRelevant(session, () => observeErrors(session));
  });
}

/** A frame or worker that runs no wasm stays out of the profile. */
function whenRelevant(session: Session, begin: () => void): void {
  let begun = false;
  const beginOnce = () => {
    if (!begun) session.guard("Observing the page", begin);
    begun = true;
  };
  if (isTopPage()) beginOnce();
  else session.on("busy", beginOnce);
}

function isTopPage(): boolean {
  return isPage && window === top && location.protocol !== "about:";
}
