// Every warning that the shim gives: its kind, its fields and its sentence, which should give the remedy.
// The collector's own kinds are in collector/model/notices.py.

type Fields = Record<string, string | number | boolean | undefined>;

const DOTNET_CAUSES = {
  threads: () => "it uses threads. Build it with WasmEnableThreads set to false.",
  "not-awaited": () =>
    "its runtime was compiled synchronously or on another thread. " +
    "Let dotnet.js load it, or use WebAssembly.compile on the thread that runs it.",
  "no-analysis": (detail?: string) =>
    `the collector could not analyse its runtime (${detail}). Check that it runs, and reload.`,
  compiled: (detail?: string) =>
    `it was compiled ahead of time in a way that was not recognised: ${detail}. ` +
    "Use .NET 8, 9 or 10, or upgrade wasmscope; --native still shows its wasm functions.",
  snapshot: () => "it caches its memory between runs. Turn startupMemoryCache off while profiling.",
  unrecognised: (detail?: string) =>
    `its runtime was not recognised: ${detail}. ` +
    "Use .NET 8, 9 or 10, or upgrade wasmscope; --native still shows the runtime's wasm functions.",
};

const SCOPE_REMEDIES = {
  frame: "Give it the script tag, or use `collector record`, which reaches every frame.",
  "pop-up": "Give it the script tag, or use `collector record`, which reaches every window.",
  "service worker": "To profile that code, call it from the page or from a worker.",
  worklet: "To profile that code, call it from the page or from a worker.",
  "vm context": "Run that code outside `node:vm`: in Vitest, with the pool `forks` or `threads`.",
};

export const SENTENCES = {
  "profiler-fault": ({ what, error }: { what: string; error: string }) =>
    `${what} failed (${error}). The app runs on. Please report this as a bug.`,
  "no-worker": () =>
    "The profiler could not start its workers here, so calls cost more and nothing is sent while the app is busy. " +
    "If the page has a Content-Security-Policy, add `worker-src blob:` to it.",
  "worker-unprofiled": ({ script, shared }: { script: string; shared: boolean }) =>
    shared
      ? `The shared worker ${script} runs unprofiled. To profile it, load it from a file of the app, ` +
        "and open the app through `collector serve URL`."
      : `The worker ${script} runs unprofiled, because the profiler could not get into it. If the page ` +
        "has a Content-Security-Policy, add `worker-src blob:` and `script-src 'self' blob: 'unsafe-eval'` to it, " +
        "or open the app through `collector serve URL`.",
  "scope-unprofiled": ({ scope, name }: { scope: keyof typeof SCOPE_REMEDIES; name: string }) =>
    `The ${scope} ${name} runs unprofiled, so any WebAssembly calls in it are missing. ${SCOPE_REMEDIES[scope]}`,
  "worklet-clock": ({ thread }: { thread: string }) =>
    `The ${thread} has only a clock of whole milliseconds. Its counts are exact, and its times rough. ` +
    "For surer times, run that code in a worker.",
  "isolation-blocked": ({ url }: { url: string }) =>
    `The headers that give this browser the cheap clock can block ${url}, so the app is served without them ` +
    "from now on. Reload the page. Calls then cost more; in Chrome or Edge they do not.",
  "too-many-functions": ({ limit }: { limit: number }) =>
    `More than ${limit} functions ran. The rest are counted together as "(other functions)". ` +
    "Leave out generated code with --exclude.",

  "event-rate": ({ kind, perSecond }: { kind: string; perSecond: number }) =>
    `Events of kind "${kind}" came faster than ${perSecond} a second, and the excess was left out. ` +
    "Call counts are not affected. Put sections and marks around larger steps, or narrow --events.",
  "samples-lost": () =>
    "The collector fell behind, so some samples of JavaScript were dropped, and its times are too low. " +
    "Call counts are not affected. Raise --min-duration, or narrow the filter.",
  "marks-rate": ({ perSecond }: { perSecond: number }) =>
    `--marks mirrors at most ${perSecond} calls a second, and left out the shortest. The profile has ` +
    "them all. To mirror every call on the timeline, raise --min-duration or narrow the filter.",
  "future-timing": () =>
    "Some of the app's marks or measures lie in the future, and were left out. " +
    "Give them times from performance.now(), not from Date.now().",

  "module-malformed": ({ url, error }: { url: string; error: string }) =>
    `${url}: ${error}. Check that the file is whole.`,
  "module-skipped": ({ url, error }: { url: string | undefined; error: string }) =>
    `${url ?? "A wasm module"} runs unprofiled: ${error}`,
  "module-foreign": ({ exports }: { exports: string }) =>
    `The wasm module that exports ${exports} runs unprofiled, because it was compiled where the profiler does ` +
    "not run, or before it was loaded. Load the profiler first, and compile the module on the page or in a worker.",
  "shim-late": ({ module }: { module: string }) =>
    `The page fetched ${module} before the profiler was loaded, so it runs unprofiled. Put the profiler's script ` +
    "tag before the app's scripts, without `async` or `defer`, or open the app through `collector serve URL`.",
  "module-outgrown": ({ url }: { url: string | undefined }) =>
    `An instance of ${url ?? "a wasm module"} runs unprofiled, because its probes take it past the 8 MB that ` +
    "`new WebAssembly.Instance` allows on a page. Probe less of it with --include, or use `WebAssembly.instantiate`.",
  "stack-overflow": ({ depth }: { depth: number }) =>
    `The stack overflowed about ${depth} calls deep. Probes make each wasm frame larger, so the app may not ` +
    "do this unprofiled. If it does not, leave the function that recurses out with --exclude.",
  "wasm-start": ({ module }: { module: string }) =>
    `${module} was compiled on another thread, so its start function ran here before the probes were ` +
    "connected and its calls are not counted. To count them, compile the module where it runs.",
  "heap-collected": ({ module }: { module: string }) =>
    `The browser has collected an instance of ${module} with its memory. Blocks that it had not freed still ` +
    "count as live. To tell them from a leak, keep one instance while you profile.",
  "native-opaque": () =>
    "--native records none of the interpreter's own functions while Python starts, imports or compiles: " +
    "Python and extension frames appear there, and hold that time. To see inside imports, add " +
    "`--exclude wasm:PyImport_ImportModuleLevelObject` and a narrow `--include`.",

  "not-pyodide": () => "attach() needs the object that loadPyodide() resolves to. Await it first.",
  "python-untested": ({ version }: { version: string }) =>
    `Python ${version} is newer than this wasmscope. Upgrade wasmscope.`,
  "python-no-tool": () =>
    "The app has taken all six tool ids of sys.monitoring, so Python's calls are not recorded from then on. " +
    "Leave one free while you profile.",
  "python-unsupported": ({ reason }: { reason: string }) =>
    `This Pyodide runs unprofiled, because ${reason}. Use Pyodide 0.27 to 314.`,

  "micropython-unsupported": ({ reason }: { reason: string }) =>
    `This MicroPython's Python runs unprofiled, because ${reason}. ` +
    "Use PyScript's build of MicroPython 1.24 to 1.29, loaded by `loadMicroPython`, without --native.",
  "micropython-option": ({ option }: { option: string }) =>
    `${option} does not apply to MicroPython, whose functions get only calls and times. It works in Pyodide.`,

  "dotnet-unsupported": ({ cause, detail }: { cause: keyof typeof DOTNET_CAUSES; detail?: string }) =>
    `This .NET app's C# runs unprofiled, because ${DOTNET_CAUSES[cause](detail)}`,
  "dotnet-event": ({ event }: { event: string }) =>
    `This .NET runtime does not raise ${event} events. Calls are not affected.`,
  "dotnet-inlining": ({ detail }: { detail: string }) =>
    `This .NET runtime's inliner was not recognised: ${detail}. Methods that have probes are not inlined, ` +
    "so tiny ones look slower than they are. Counts are not affected. Use --passes 2, or upgrade wasmscope.",
  "dotnet-live": () =>
    ".NET's objects count as allocated and never as live, because its garbage collector does not report what " +
    "it frees. Rank by allocated bytes; to see a leak, compare GC.GetTotalMemory(true) between runs.",
  "dotnet-allocations": ({ detail }: { detail: string }) =>
    `This .NET runtime's allocations are not recorded, because ${detail}. Calls are not affected. ` +
    "Use .NET 8, 9 or 10, or upgrade wasmscope.",
  "dotnet-aot-allocations": () =>
    "This app's allocations are not recorded, because code that was compiled ahead of time reports only a few. " +
    "Calls are not affected. Record a build without RunAOTCompilation for --memory.",
  "dotnet-reload": () =>
    "The new filter includes .NET methods that were already prepared without probes. " +
    "Reload the app to record them.",
} satisfies Record<string, (fields: never) => string>;

type Kind = keyof typeof SENTENCES;

/** These say that a whole runtime goes unrecorded. The collector learns it from the field `unprofiled`. */
const UNPROFILED: Kind[] = ["python-unsupported", "micropython-unsupported", "dotnet-unsupported"];

/** These say that a module or a scope does, and have the field `missed`. */
const MISSED: Kind[] = [
  "worker-unprofiled",
  "scope-unprofiled",
  "module-skipped",
  "module-foreign",
  "shim-late",
];

/** These say that some blocks are never counted as live, and have the field `liveUnknown`. */
const LIVE_UNKNOWN: Kind[] = ["dotnet-live", "dotnet-aot-allocations", "dotnet-allocations"];

/** A kind, and its fields if it has any. */
export type Warning = { [Each in Kind]: [kind: Each, ...Parameters<(typeof SENTENCES)[Each]>] }[Kind];

export function describeWarning(...[code, given]: Warning): {
  code: string;
  message: string;
  fields: Fields;
} {
  const fields = {
    ...given,
    ...(UNPROFILED.includes(code) && { unprofiled: true }),
    ...(MISSED.includes(code) && { missed: true }),
    ...(LIVE_UNKNOWN.includes(code) && { liveUnknown: true }),
  };
  return { code, message: SENTENCES[code](given as never), fields };
}
