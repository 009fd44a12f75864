// The shim under Node. `collector record -- COMMAND` has each process and worker thread load it first.
import { existsSync, readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename, dirname } from "node:path";
import { setTimeout } from "node:timers";
import { pathToFileURL } from "node:url";
import { isMainThread } from "node:worker_threads";
import { ADAPTERS } from "../adapters/registry";
import { observePerformance } from "../context/performance_entries";
import { createGlobalApi } from "../global_api";
import { ModuleLoader } from "../intercept/module_loader";
import { interceptWebAssembly } from "../intercept/webassembly";
import { mirrorTimeline } from "../marks/mirror";
import { adoptClock, performanceNow, randomKey, timeOrigin } from "../platform";
import { followWaits } from "../recorder/parking";
import { followStackSwitches } from "../recorder/stack_switching";
import { Session } from "../session";
import { ThreadIdentity } from "../thread_identity";
import type { Report } from "../transport/link";
import { carryRequestsBy } from "../transport/requests";
import { letChildrenReport, markerOf } from "./children";
import { noteUnreachedContexts } from "./contexts";
import { atEnd, followUnheardSignals } from "./endings";
import { watchFileReads } from "./files";
import { Line } from "./line";
import { spareNodesOwnWasm } from "./own_wasm";
import { RelayLink, requestThrough } from "./relay_link";
import { passOnSamples } from "./samples";
import { type Place, placeFromParent, reachWorkers } from "./workers";

/** Nothing in a process that starts after the recording has ended. */
function placeOfProcess(): Place | undefined {
  const file = process.env.WASMSCOPE_NODE_CONFIG;
  if (!file || !existsSync(file)) return undefined;
  const script = process.execArgv.some((flag) => /^(-e|-p|--eval|--print)\b/.test(flag))
    ? ""
    : process.argv[1];
  const key = randomKey();
  return {
    config: JSON.parse(readFileSync(file, "utf8")),
    relay: {
      lobby: `wasmscope ${key}`,
      isUp: new Int32Array(new SharedArrayBuffer(4)),
      marker: markerOf(dirname(file), process.pid),
    },
    hasWasm: new Int32Array(new SharedArrayBuffer(4)),
    key,
    name: script ? basename(script) : "node",
    url: script ? pathToFileURL(script).href : "",
  };
}

function install(place: Place): void {
  const { config, key } = place;
  const setTimer = (action: () => void, milliseconds: number) => setTimeout(action, milliseconds).unref();
  adoptClock({ performanceNow, setTimer, timeOrigin, hasSharedMemory: true });

  let opened: Line | undefined;
  let report: Report | undefined;
  // Opened on first use: most processes of a command run no wasm.
  const open = (): Line => {
    if (opened) return opened;
    opened = new Line(place.relay, key, (message) => (message.type === "dying" ? end() : report?.(message)));
    if (isMainThread) followUnheardSignals((signals) => line.ask("guard", signals));
    return opened;
  };
  const line: Pick<Line, "ask" | "tell"> = {
    ask: (name, about, timeoutMs) => session.ownWork(() => open().ask(name, about, timeoutMs)),
    tell: (message) => open().tell(message),
  };
  const endRecording = () => {
    // A thread with no wasm of its own may have only samples to send.
    if (config.js && Atomics.load(place.hasWasm, 0) && !session.stopped) session.connect();
    // Only where nothing is running, as the idle step takes a running call for an abandoned one.
    if (!session.stopped && !session.recorderIfStarted?.depth()) report?.({ type: "finish" });
    session.part();
  };
  const end = () => {
    session.guard("Ending the recording", endRecording);
    if (isMainThread) opened?.ask("leave", key);
  };

  const recording = { recording: config.recording, pageOrigin: config.pageOrigin };
  const thread = new ThreadIdentity(
    place.name,
    place.url,
    recording,
    key,
    `Node.js ${process.versions.node}`,
  );
  const session = new Session(config, thread, (reportToSession) => {
    report = reportToSession;
    return new RelayLink(config.endpoint, report, line);
  });
  carryRequestsBy((request) => requestThrough(line, request));
  if (config.js) passOnSamples(session, place.hasWasm);
  const adapters = ADAPTERS.map((create) => create(session));
  Object.defineProperty(globalThis, "wasmscope", {
    value: { ...createGlobalApi(session, adapters), finish: async () => endRecording() },
    configurable: true,
    writable: true,
  });
  interceptWebAssembly(new ModuleLoader(session, adapters));
  spareNodesOwnWasm();
  followStackSwitches(() => session.recorderIfStarted);
  followWaits((parked) => session.setParked(parked));
  if (config.events.includes("browser")) session.on("runtime", () => observePerformance(session));
  if (config.marks) mirrorTimeline(session);
  watchFileReads();
  letChildrenReport(dirname(place.relay.marker));
  noteUnreachedContexts(session);
  reachWorkers(place, () => thread.childKey(), open);
  syncBuiltinESMExports();
  atEnd(end);
}

const place = isMainThread ? placeOfProcess() : placeFromParent();
if (place && !Object.hasOwn(globalThis, "wasmscope")) install(place);
