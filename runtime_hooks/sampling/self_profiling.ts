// The JS Self-Profiling API, which needs the header `Document-Policy: js-profiling`. Its traces are sent in the
// form that the DevTools protocol has.
import { nowUs } from "../platform";
import type { Session } from "../session";
import type { Sampler } from "./sampler";

interface Trace {
  resources: string[];
  frames: { name: string; resourceId?: number; line?: number; column?: number }[];
  stacks: { frameId: number; parentId?: number }[];
  samples: { timestamp: number; stackId?: number }[];
}

type ProfilerClass = new (options: {
  sampleInterval: number;
  maxBufferSize: number;
}) => { stop(): Promise<Trace> };

// The browser rounds the interval up, to 10 ms or more.
const OPTIONS = { sampleInterval: 1, maxBufferSize: 100_000 };
// A sample has no stack while the page is idle, but also while the engine collects garbage.
const [ROOT, NO_STACK, FIRST_STACK] = [1, 2, 3];
const SHIM_SCRIPT = "shim";

export function selfProfilingSampler(session: Session): Sampler | undefined {
  const Profiler: ProfilerClass | undefined = Reflect.get(globalThis, "Profiler");
  if (!Profiler) return undefined;
  const shimUrl = (globalThis.document?.currentScript as HTMLScriptElement | null)?.src;
  let isRefused = false;
  return {
    // Short, since a page that closes cannot wait for its last.
    batchUs: 250_000,
    worksWithinTasks: false,
    begin(title) {
      if (isRefused) return undefined;
      const startTime = nowUs();
      let profiler: InstanceType<ProfilerClass>;
      try {
        profiler = new Profiler(OPTIONS);
      } catch {
        // The page came without the header, as from a service worker's cache.
        isRefused = true;
        return undefined;
      }
      const send = (trace: Trace) => {
        if (trace.stacks.length === 0) return;
        const profile = asCpuProfile(trace, startTime, shimUrl);
        const event = JSON.stringify({ title, location: { scriptId: SHIM_SCRIPT }, profile });
        session.send({ type: "samples", event });
      };
      return () => void profiler.stop().then(send, () => {});
    },
  };
}

function asCpuProfile(trace: Trace, startTime: number, shimUrl: string | undefined): object {
  const idOf = (stack: number | undefined, otherwise: number) =>
    stack === undefined ? otherwise : FIRST_STACK + stack;
  const nodes = trace.stacks.map(({ frameId, parentId }, stack) => {
    const { name = "", resourceId = -1, line = 0, column = 0 } = trace.frames[frameId] ?? {};
    const url = trace.resources[resourceId] ?? "";
    const scriptId = url === shimUrl ? SHIM_SCRIPT : "";
    const callFrame = { functionName: name, url, scriptId, lineNumber: line - 1, columnNumber: column - 1 };
    return { id: FIRST_STACK + stack, parent: idOf(parentId, ROOT), callFrame };
  });
  const times = trace.samples.map(({ timestamp }) => Math.round(timestamp * 1000));
  return {
    nodes: [
      { id: ROOT, callFrame: { functionName: "(root)" } },
      { id: NO_STACK, parent: ROOT, callFrame: { functionName: "(no stack)" } },
      ...nodes,
    ],
    startTime,
    endTime: nowUs(),
    samples: trace.samples.map(({ stackId }) => idOf(stackId, NO_STACK)),
    timeDeltas: times.map((time, at) => time - (times[at - 1] ?? startTime)),
  };
}
