// Lets the thread measure what the probes of a wasm module, and the frames of its imports, cost here.
import { REHEARSED_FUNCTION } from "../../assembly/recorder/layout";
import { instantiateOwn, performanceNow } from "../../platform";
import type { Session } from "../../session";
import { withFrame } from "./imports";
import { type AddedExports, CONNECT, type Manifest, manifestIn } from "./manifest";
import { bytesOf, twinBytes, twinImports } from "./twin";

interface Loops extends AddedExports {
  callFunctions(calls: number): void;
  callLeaves(calls: number): void;
  callImport(calls: number): void;
}

// An engine optimises a function only once it has run for long, as the app's hot ones have.
const WARM_UP = { calls: 1_200_000, callsAtOnce: 4000, mostMs: 12 };

/** `inLine`: the module's instances come from its twin. */
export function kindOf({ twin }: Manifest, inLine: boolean): string {
  return inLine ? "wasm-inline" : twin ? "wasm-portable" : "wasm-called";
}

export function rehearseKind(session: Session, manifest: Manifest, inLine: boolean): void {
  const { calibration, recorder } = session;
  const [kind, { rehearsal }] = [kindOf(manifest, inLine), manifest];
  if (!rehearsal || calibration.has(kind)) return;

  let loops: { probed: Loops; bare: Loops } | undefined;
  // Made at the first round, so that loading waits for none of it.
  const make = () => {
    const env = { memory: new WebAssembly.Memory({ initial: 1 }) };
    const callHost = (value: number) => value ^ 1;
    const framed = withFrame(callHost, REHEARSED_FUNCTION, recorder, () => false);
    const bytes = bytesOf(rehearsal.probed);
    const own = inLine && manifestIn(bytes).twin;
    const probed = instantiateOwn<Loops>(own ? twinBytes(bytes, own) : bytes, {
      env,
      rehearsal: { callHost: framed },
      ...(own && twinImports(own, recorder.wasmMemory)),
    });
    probed[CONNECT](recorder.enter, recorder.resume, recorder.leave, recorder.setParked, REHEARSED_FUNCTION);
    return { probed, bare: instantiateOwn<Loops>(bytesOf(rehearsal.bare), { env, rehearsal: { callHost } }) };
  };
  const add = (name: string, loop: "callFunctions" | "callLeaves" | "callImport") => {
    const run = (form: "probed" | "bare") => (calls: number) => {
      loops ??= warmedUp(make());
      loops[form][loop](calls);
    };
    calibration.add({
      kind: name,
      runtime: "wasm",
      overlaps: loop !== "callImport",
      probed: run("probed"),
      bare: run("bare"),
    });
  };
  add(kind, "callFunctions");
  add(`${kind}-leaf`, "callLeaves");
  add("js", "callImport");
}

function warmedUp<Forms extends Record<string, Loops>>(forms: Forms): Forms {
  for (const loops of Object.values(forms)) {
    const end = performanceNow() + WARM_UP.mostMs;
    for (let calls = 0; calls < WARM_UP.calls && performanceNow() < end; calls += WARM_UP.callsAtOnce) {
      loops.callFunctions(WARM_UP.callsAtOnce);
      loops.callLeaves(WARM_UP.callsAtOnce);
    }
  }
  return forms;
}
