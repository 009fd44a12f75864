// `--memory`: follows Python's allocators, the buffers that extensions report, and PyProxy objects.
import allocatorBytes from "wasm:pyodide/allocator";
import trackingBytes from "wasm:pyodide/tracking";
import { HEAP_FREED_PROXIES, HEAP_PROXIES } from "../../assembly/recorder/layout";
import { instantiateOwn } from "../../platform";
import type { Session } from "../../session";
import { replaceExports } from "../adapter";
import { withoutProbes } from "../silence";
import type { CApi } from "./c_api";
import { locateRunningFrame } from "./frames";
import type { Interpreter } from "./interpreter";
import type { PyodideApi } from "./javascript_api";

// PYMEM_DOMAIN_RAW, _MEM and _OBJ. A PyMemAllocatorEx is a context and these functions.
const DOMAINS = [0, 1, 2];
const FUNCTIONS = ["malloc", "calloc", "realloc", "free"] as const;
const ALLOCATOR_WORDS = 1 + FUNCTIONS.length;

interface Allocator extends Record<(typeof FUNCTIONS)[number], unknown> {
  runningLine(): number;
  track(block: number, size: number): void;
  untrack(block: number): void;
}

export class Heap {
  private allocator: Allocator | undefined;

  constructor(private readonly session: Session) {}

  /** Before any extension is linked. */
  followExtensions(instance: WebAssembly.Instance): void {
    const { PyTraceMalloc_Track: originalTrack, PyTraceMalloc_Untrack: originalUntrack } = instance.exports;
    const { track, untrack } = instantiateOwn<Record<"track" | "untrack", () => number>>(trackingBytes, {
      env: { memory: new WebAssembly.Memory({ initial: 0 }) },
      tracking: {
        tracked: (block: number, size: number) => this.allocator?.track(block, size),
        untracked: (block: number) => this.allocator?.untrack(block),
        originalTrack,
        originalUntrack,
      },
    });
    replaceExports(instance, { PyTraceMalloc_Track: track, PyTraceMalloc_Untrack: untrack });
  }

  /** Once Python can run. */
  followAllocators(interpreter: Interpreter, threadState: unknown): void {
    const { python, keySalt, lineCache, monitor, handlers, hooks } = interpreter;
    let frames: ReturnType<typeof locateRunningFrame>;
    handlers.locate = () => {
      frames = locateRunningFrame(python);
    };
    python.call(monitor, "call_host", "locate");
    if (!frames || !threadState) throw new Error("Python's running frame was not found");
    const shared = python.allocate(new Int32Array(2));
    for (const domain of DOMAINS) {
      const original = allocatorOf(python, domain);
      const [context = 0, ...next] = python.words(original, ALLOCATOR_WORDS);
      const [nextMalloc, nextCalloc, nextRealloc, nextFree] = next.map((pointer) =>
        python.functionAt(pointer),
      );
      const offsetInFrame = python.c.PyUnstable_InterpreterFrame_GetLasti;
      const allocator = instantiateOwn<Allocator>(allocatorBytes, {
        env: { memory: python.memory },
        recorder: this.session.recorder,
        line_cache: lineCache,
        allocator: {
          nextMalloc,
          nextCalloc,
          nextRealloc,
          nextFree,
          threadState,
          offsetInFrame,
          keySalt,
          shared,
          ...frames,
        },
      });
      const pointers = FUNCTIONS.map((name) => python.pointerTo(allocator[name]));
      const ours = python.allocate(new Int32Array([context, ...pointers]));
      const isOurs = () => python.word(allocatorOf(python, domain) + 4) === pointers[0];
      python.c.PyMem_SetAllocator(domain, ours);
      // Not from under `tracemalloc`, which has wrapped ours and will put it back.
      const swap = (isNeeded: boolean, to: number) => isNeeded && python.c.PyMem_SetAllocator(domain, to);
      let isRemoved = false;
      hooks.push({
        remove() {
          isRemoved = isOurs();
          swap(isRemoved, original);
        },
        restore: () => swap(isRemoved, ours),
      });
      this.allocator = allocator;
    }
  }

  /** Pyodide can list the proxies that it makes and destroys, for its own tests. */
  followProxies({ public_api: { _module: module } }: PyodideApi): void {
    const { recorder } = this.session;
    const owners = new WeakMap<object, number>();
    const release = (node: number) => recorder.release(node, HEAP_FREED_PROXIES, 1);
    // One that nothing refers to is destroyed by Pyodide when it is collected.
    const collected = new FinalizationRegistry(release);
    const listed = module.pyproxy_alloc_map;
    listed.set = (proxy) => {
      const node = recorder.ownerAt(withoutProbes(() => this.allocator?.runningLine() ?? 0));
      if (!node) return listed;
      recorder.addToHeap(node, HEAP_PROXIES, 1);
      owners.set(proxy, node);
      collected.register(proxy, node, proxy);
      return listed;
    };
    listed.delete = (proxy) => {
      const node = owners.get(proxy);
      if (node && collected.unregister(proxy)) release(node);
      return Boolean(node);
    };
    module.enable_pyproxy_allocation_tracing();
  }
}

function allocatorOf(python: CApi, domain: number): number {
  const allocator = python.allocate(new Int32Array(ALLOCATOR_WORDS));
  python.c.PyMem_GetAllocator(domain, allocator);
  return allocator;
}
