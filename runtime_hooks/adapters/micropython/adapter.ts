// Recognises MicroPython, and attaches just before it first runs the app's code.
import { messageOf } from "../../platform";
import type { Session } from "../../session";
import { type Adapter, type Attachment, findShared, type LoadedModule, replaceExports } from "../adapter";
import { Hook, withHooks } from "../hook";
import { attachInterpreter } from "./interpreter";
import { RUNTIME } from "./naming";
import { type CExports, Objects, REQUIRED_EXPORTS } from "./objects";
import { Texts } from "./texts";

const START = "mp_js_init";
// The loader's own first call only fetches `__main__`, but it comes once JavaScript can be reached.
const RUNS_PYTHON = /^(mp_js_do_|mp_js_repl_process|proxy_c_to_js_)/;
const RUNS_SNIPPET = /^mp_js_do_exec/;
const SNIPPET_ARGUMENTS = 3;

const tableGet = WebAssembly.Table.prototype.get;

type Exported = (...args: number[]) => unknown;

export function microPythonAdapter(session: Session): Adapter {
  return {
    runtime: RUNTIME,
    memoryName: "MicroPython",
    inspect(module) {
      if (!module.exportNames.has(START)) return undefined;
      session.announce(RUNTIME);
      const reason = whyNot(session, module);
      return reason || !module.bytes ? refuse(session, reason) : prepare(session, module.bytes);
    },
  };
}

function whyNot({ config }: Session, { bytes, synchronous, exportNames }: LoadedModule): string | undefined {
  if (config.native) return "--native shows the interpreter's own functions in its place";
  if (!bytes || synchronous) return "it was compiled synchronously or on another thread";
  if (exportNames.has("asyncify_start_unwind")) return "it was built with Asyncify";
  const missing = REQUIRED_EXPORTS.filter((name) => !exportNames.has(name));
  return missing.length ? `it does not export ${missing.join(", ")}` : undefined;
}

/** Claims the module, so that it is not profiled as plain wasm instead, and changes nothing. */
function refuse(session: Session, reason: unknown): Attachment {
  session.warn("micropython-unsupported", { reason: messageOf(reason) });
  return {};
}

async function prepare(session: Session, bytes: Uint8Array<ArrayBuffer>): Promise<Attachment> {
  const { config } = session;
  if (config.memory) session.warn("micropython-option", { option: "--memory" });
  if (config.lineRules.length) session.warn("micropython-option", { option: "--lines" });
  // The one whose imports were handed out last: it belongs to the instance that is being made.
  let texts = new Texts();
  try {
    return {
      twinBytes: await withHooks(session, RUNTIME, bytes),
      imports(imports) {
        texts = new Texts();
        return config.source ? texts.watching(imports) : imports;
      },
      instantiated: (instance, imports) => attachOnFirstRun(session, instance, imports, texts),
    };
  } catch (error) {
    return refuse(session, error);
  }
}

function attachOnFirstRun(
  session: Session,
  instance: WebAssembly.Instance,
  imports: WebAssembly.Imports,
  texts: Texts,
): void {
  const exports = instance.exports as Record<string, Exported>;
  const memory = findShared(WebAssembly.Memory, "memory", instance, imports);
  texts.memory = memory;
  let firstBlock = 0;
  let hasRun = false;

  function attach(): void {
    const table = findShared(WebAssembly.Table, "__indirect_function_table", instance, imports);
    const hook = Hook.of(exports, "execute");
    try {
      if (!memory || !table || !hook) throw new Error("its memory or function table was not found");
      // Its glue reads the table for most opcodes, and the `get` that guards probed modules would slow them all.
      Object.defineProperty(table, "get", { value: tableGet, configurable: true, writable: true });
      if (exports.mp_js_do_exec?.length !== SNIPPET_ARGUMENTS) throw new Error("it is too old");
      const objects = new Objects(memory, exports as CExports, firstBlock);
      attachInterpreter(session, { objects, table, hook, texts });
    } catch (error) {
      refuse(session, error);
    }
  }

  const { depth, unwindTo } = session.recorder;
  const entry = (name: string): Exported => {
    const original = exports[name] as Exported;
    const takesText = session.config.source && RUNS_SNIPPET.test(name);
    return (...args) => {
      if (!hasRun) {
        hasRun = true;
        if (!session.stopped) session.ownWork(attach);
      }
      if (takesText) texts.noteSnippet(args[0] ?? 0, args[1] ?? 0);
      const level = depth();
      try {
        return original(...args);
      } catch (error) {
        // An error of JavaScript's passes straight through Python's frames.
        unwindTo(level);
        throw error;
      }
    };
  };
  const entries = Object.keys(exports).filter((name) => RUNS_PYTHON.test(name));
  replaceExports(instance, {
    ...Object.fromEntries(entries.map((name) => [name, entry(name)])),
    [START]: (...args: number[]) => {
      const { malloc, free } = exports as CExports;
      firstBlock = malloc(1);
      free(firstBlock);
      return exports[START]?.(...args);
    },
  });
}
