// Python's start-up alone takes more call paths through the interpreter than the recorder holds, most of
// them in the parser. So starting, importing and compiling each count as one interpreter frame.
import type { Probes } from "../../recorder/recorder";
import type { Session } from "../../session";

export function interpreterProbes(
  session: Session,
  { exports }: WebAssembly.Instance,
  firstId: number,
): Pick<Probes, "enter" | "leave"> {
  const { recorder } = session;
  if (!exports.PyImport_ImportModuleLevelObject) return recorder;
  // An exported function's name is its index.
  const idOf = (exported: unknown) => (typeof exported === "function" ? firstId + Number(exported.name) : -1);
  recorder.setOpaque(
    idOf(exports.__main_argc_argv ?? exports.main),
    idOf(exports.PyImport_ImportModuleLevelObject),
    idOf(exports.Py_CompileStringObject),
  );
  session.warn("native-opaque");
  return { enter: recorder.enterInterpreter, leave: recorder.leaveInterpreter };
}
