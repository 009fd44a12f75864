// Puts the browser's own timings on the timeline: loading, paints, long tasks, the app's marks.

import { nowUs } from "../platform";
import { HOSTED_MARKER } from "../protocol";
import type { Session } from "../session";
import { isOwnRequest } from "../transport/requests";
import { fileName, withoutQuery } from "../urls";
import type { Activity } from "./activity";

const ENTRY_TYPES = ["navigation", "paint", "resource", "longtask", "mark", "measure"];
const MAX_LEAD_US = 1_000_000;
const NativeObserver: typeof PerformanceObserver | undefined = globalThis.PerformanceObserver;

export function observePerformance(session: Session, activity?: Activity): void {
  if (!NativeObserver) return;
  const collector = `${new URL(session.config.endpoint).origin}/`;
  const isProfilers = (url: string) =>
    url.startsWith(session.config.endpoint) ||
    url.startsWith(`${collector}shim.js`) ||
    url.includes(HOSTED_MARKER) ||
    url.startsWith("blob:");
  let navigationSeen = false;

  function record(entry: PerformanceEntry): void {
    // A mark can be given any time, and one in the future would stretch the whole profile.
    if ((entry.startTime + entry.duration) * 1000 > nowUs() + MAX_LEAD_US) {
      session.warn("future-timing");
      return;
    }
    const [start, duration] = [entry.startTime * 1000, entry.duration * 1000];
    const add = (kind: string, name: string, detail?: unknown) =>
      session.timeline.addObserved(kind, name, start, duration, detail);
    switch (entry.entryType) {
      case "navigation":
        // It is also reported while the page is still loading.
        if (duration && !navigationSeen) addNavigation(session, entry as PerformanceNavigationTiming);
        navigationSeen ||= duration > 0;
        break;
      case "resource":
        if (isProfilers(entry.name) || isOwnRequest(entry as PerformanceResourceTiming)) break;
        add("resource", fileName(entry.name), describeResource(entry as PerformanceResourceTiming));
        activity?.note(start, start + duration);
        break;
      case "longtask":
        add("long-task", "Long task");
        activity?.note(start, start + duration);
        break;
      case "paint":
        add("paint", entry.name);
        break;
      default: {
        const { detail } = entry as PerformanceMark;
        if (!detail?.wasmscope) add(entry.entryType, entry.name, detail);
      }
    }
  }

  const recordAll = (entries: PerformanceEntry[]) => {
    for (const entry of entries) session.guard("Reading a performance entry", () => record(entry));
  };
  const observer = new NativeObserver((list) => recordAll(list.getEntries()));
  for (const type of ENTRY_TYPES) {
    if (NativeObserver.supportedEntryTypes.includes(type)) observer.observe({ type, buffered: true });
  }
  session.on("idle", () => recordAll(observer.takeRecords()));
  session.on("ending", () => recordAll(observer.takeRecords()));
  session.on("stop", () => observer.disconnect());
}

/** Errors that nothing caught. Their messages are left out, since they often quote the user's data. */
export function observeErrors(session: Session): void {
  const add = (error: unknown, place: object) =>
    session.guard("Noting an error", () => {
      const name = error instanceof Error ? error.name : "Error";
      session.timeline.add("exception", String(name), nowUs(), 0, { uncaught: true, ...place });
    });
  addEventListener("error", ({ error, filename, lineno }) =>
    add(error, { file: withoutQuery(filename ?? ""), line: lineno }),
  );
  addEventListener("unhandledrejection", ({ reason }) => add(reason, {}));
}

/** The event covers the document's download. What follows are moments, as the app may be running by then. */
function addNavigation(session: Session, entry: PerformanceNavigationTiming): void {
  const add = (name: string, startMs: number, endMs: number, detail?: object) =>
    session.timeline.addObserved("navigation", name, startMs * 1000, (endMs - startMs) * 1000, detail);
  add(fileName(entry.name), 0, entry.responseEnd, { ...describeResource(entry), type: entry.type });
  add("DOMContentLoaded", entry.domContentLoadedEventStart, entry.domContentLoadedEventStart);
  add("load", entry.loadEventStart, entry.loadEventStart);
}

function describeResource(entry: PerformanceResourceTiming): object {
  return {
    url: withoutQuery(entry.name),
    type: entry.initiatorType,
    status: entry.responseStatus || undefined,
    bytes: entry.decodedBodySize || undefined,
    transferred: entry.transferSize || undefined,
  };
}
