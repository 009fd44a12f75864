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
// Of rehearsal/Varied.cs. Mono optimises a step, and inlines into it, after 1,000 turns.
const VARIED = {
  steps: 16,
  inlined: ["Add", "Xor", "Mul", "Shl", "Shr", "Not", "Neg", "Cut"],
  warmUpCalls: 1100 * 128,
};

type Loop = (calls: number) => void;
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
  const typeNamed = (name: string) => found("mono_wasm_assembly_find_class", assembly, text(""), text(name));
  const method = (type: number, name: string, probed = false) => {
    const address = found("mono_wasm_assembly_find_method", type, text(name), ANY_ARGUMENTS);
    selection.fix(address, probed);
    if (probed) records.fix(address, REHEARSED_FUNCTION);
    return address;
  };
  const loops = typeNamed("Loops");
  mono.preventInlining(method(loops, "BareStep"));
  for (const step of ["ProbedStep", "InlinedStep", "CountedStep"])
    mono.preventInlining(method(loops, step, true));
  method(loops, "Mix");
  method(loops, "CountedMix", true);

  const invoke = exports.mono_wasm_invoke_jsexport
    ? "mono_wasm_invoke_jsexport"
    : "mono_wasm_invoke_method_bound";
  const block = mono.allocate(BLOCK_SIZE + 4);
  const loop = (type: number, name: string, warmUpCalls = WARM_UP_CALLS) => {
    const address = method(type, name);
    const run = (calls: number) => {
      mono.setWord(block, calls);
      withoutProbes(() => call(invoke, address, block, block + BLOCK_SIZE));
    };
    // The first call loads what the loop needs, which is not safe to do from inside a probe.
    run(0);
    let isWarm = false;
    return (calls: number) => {
      run(isWarm ? calls : warmUpCalls);
      isWarm = true;
    };
  };
  const variedLoop = (name: string, isCounted: boolean) => {
    const type = typeNamed(name);
    for (let step = 0; step < VARIED.steps; step++) mono.preventInlining(method(type, `Step${step}`, true));
    for (const inlined of VARIED.inlined) method(type, inlined, isCounted);
    return loop(type, "Loop", VARIED.warmUpCalls);
  };
  const { calibration } = session;
  const pair = (kind: string, bare: Loop, probed: Loop) => ({ runtime: RUNTIME, kind, bare, probed });
  calibration.add(pair(RUNTIME, loop(loops, "Bare"), loop(loops, "Probed")));
  if (selection.preventsInlining) return;
  calibration.add(pair("inlined", loop(loops, "Inlined"), loop(loops, "Counted")));
  // Mono takes a tenth of a second to optimise these.
  calibration.addLater(
    pair("inlined-varied", variedLoop("Varied", false), variedLoop("VariedCounted", true)),
  );
}
