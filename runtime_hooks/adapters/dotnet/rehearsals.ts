// Loads the loops that measure what probes cost, and offers them to the calibration.
import { REHEARSED_FUNCTION } from "../../assembly/recorder/layout";
import type { Session } from "../../session";
import { withoutProbes } from "../silence";
import { RUNTIME } from "./method_catalog";
import type { MethodSelection } from "./method_selection";
import type { MonoRuntime } from "./mono_runtime";
import type { Records } from "./records";
import assemblyBytes from "./rehearsal/Wasmscope.Rehearsal.dll";

const ASSEMBLY = "Wasmscope.Rehearsal";
const ANY_ARGUMENTS = -1;
// The loops' argument, and after it the word in which .NET 8 would leave an error.
const BLOCK_SIZE = 8;
// Enough for the interpreter to optimise a loop, and to decide whether to compile it.
const WARM_UP_CALLS = 30_000;

type Exported = (...args: number[]) => number;

interface Parts {
  mono: MonoRuntime;
  exports: WebAssembly.Exports;
  selection: MethodSelection;
  records: Records;
}

/** Before the runtime starts. Gives what to call once it has, before any of the app's code runs. */
export function prepareRehearsals(session: Session, parts: Parts): () => void {
  const { mono, exports, selection } = parts;
  const attempt = (action: () => unknown) =>
    session.ownWork(() => session.guard("Loading the loops that measure the probes", action));
  const isAdded = attempt(() => {
    const [name, bytes] = [mono.copyText(`${ASSEMBLY}.dll`), mono.copyIn(assemblyBytes)];
    return (exports.mono_wasm_add_assembly as Exported)(name, bytes, assemblyBytes.length);
  });
  return () => {
    if (isAdded !== undefined && selection.layoutFits) attempt(() => add(session, parts));
  };
}

function add(session: Session, { mono, exports, selection, records }: Parts): void {
  const call = (name: string, ...args: number[]) => (exports[name] as Exported)(...args) >>> 0;
  const found = (name: string, ...args: number[]) => {
    const result = call(name, ...args);
    if (!result) throw new Error(`${name} gave nothing`);
    return result;
  };
  const text = (value: string) => mono.copyText(value);
  const assembly = found("mono_wasm_assembly_load", text(ASSEMBLY));
  const loops = found("mono_wasm_assembly_find_class", assembly, text(""), text("Loops"));
  const method = (name: string, probed = false) => {
    const address = found("mono_wasm_assembly_find_method", loops, text(name), ANY_ARGUMENTS);
    selection.fix(address, probed);
    if (probed) records.fix(address, REHEARSED_FUNCTION);
    return address;
  };
  mono.preventInlining(method("BareStep"));
  for (const step of ["ProbedStep", "InlinedStep", "CountedStep"]) mono.preventInlining(method(step, true));
  method("Mix");
  method("CountedMix", true);

  const invoke = exports.mono_wasm_invoke_jsexport
    ? "mono_wasm_invoke_jsexport"
    : "mono_wasm_invoke_method_bound";
  const block = mono.allocate(BLOCK_SIZE + 4);
  const loop = (name: string) => {
    const address = method(name);
    const run = (calls: number) => {
      mono.setWord(block, calls);
      withoutProbes(() => call(invoke, address, block, block + BLOCK_SIZE));
    };
    // The first call loads what the loop needs, which is not safe to do from inside a probe.
    run(0);
    let isWarm = false;
    return (calls: number) => {
      run(isWarm ? calls : WARM_UP_CALLS);
      isWarm = true;
    };
  };
  const { calibration } = session;
  calibration.add({ runtime: RUNTIME, kind: RUNTIME, bare: loop("Bare"), probed: loop("Probed") });
  if (selection.preventsInlining) return;
  calibration.add({ runtime: RUNTIME, kind: "inlined", bare: loop("Inlined"), probed: loop("Counted") });
}
