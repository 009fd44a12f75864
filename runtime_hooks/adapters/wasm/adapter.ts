// Profiles any module: the collector adds probes to it, and each instance is connected to the recorder.
import type { Session } from "../../session";
import type { Adapter, AppCode, Attachment } from "../adapter";
import { attachProbed, attachUnprobed, type Changes } from "./attachment";
import { watchDownloads } from "./downloads";
import { followGrowth } from "./growth";
import { Heaps } from "./heaps";
import { hideAddedExports, type Manifest, manifestIn, manifestOf } from "./manifest";
import type { Prober } from "./probing";
import { kindOf } from "./rehearsals";
import { type Role, roleOf } from "./roles";
import { TrapGuards } from "./trap_guards";
import { canProbeInLine, twinBytes, withoutStart } from "./twin";

type Bytes = Uint8Array<ArrayBuffer>;

const EXPORTS_NAMED = 3;

export function wasmAdapter(session: Session, prober: Prober): Adapter {
  const guards = new TrapGuards(
    () => session.recorder,
    (depth) => session.warn("stack-overflow", { depth }),
  );
  const downloadOfSize = watchDownloads();
  const heaps = new Heaps(session);
  hideAddedExports();
  followGrowth(session);

  function connect(manifest: Manifest, role: Role, changes: Changes): Attachment {
    const attachment = attachProbed(session, guards, heaps, manifest, role, changes);
    const inLine = Boolean(changes.inLine);
    session.calibration.setModuleKind(manifest.hash, kindOf(manifest, inLine));
    prober.rehearse(manifest, inLine);
    return attachment;
  }

  // A start function would run before the probes can be connected, so instances come from a copy without
  // one. The app's module keeps it, as the app may post that to a thread that has no profiler.
  function attach(bytes: Bytes, role: Role): Attachment {
    const manifest = manifestIn(bytes);
    const { hash, functions, firstId, twin } = manifest;
    session.announce("wasm");
    const inLine =
      twin && session.functions.defineModule(hash, functions, firstId) === firstId ? twin : undefined;
    const copy = inLine && twinBytes(bytes, inLine);
    const startless = withoutStart(copy ?? bytes);
    return {
      ...connect(manifest, role, { inLine, startIsDeferred: Boolean(startless) }),
      bytes,
      twinBytes: startless ?? copy,
    };
  }

  // The probes of an interpreter are switched off at times, which those in line cannot be.
  const inLine = (role: Role) => role !== "interpreter" && canProbeInLine();
  // A runtime's adapter records its blocks, which its `malloc` would count again.
  const original = (bytes: Bytes, url: string | undefined, role: Role, appCode?: AppCode) => ({
    bytes,
    url,
    assemblies: appCode?.assemblies ?? [],
    isNative: role !== "compiled",
    followsHeap: session.config.memory && role === "app",
  });

  async function load(bytes: Bytes, url: string | undefined, role: Role, appCode?: AppCode) {
    // Starts the recorder and its ticker while the collector works.
    void session.recorder;
    return attach(await prober.probe(original(bytes, url, role, appCode), inLine(role)), role);
  }

  function loadNow(bytes: Bytes, url: string | undefined, role: Role) {
    return attach(prober.probeNow(original(bytes, url, role), inLine(role)), role);
  }

  return {
    runtime: "wasm",
    inspect(module) {
      const { bytes } = module;
      const url = module.url ?? (bytes && downloadOfSize(bytes.length));
      const role =
        module.appCode && !session.config.native ? "compiled" : roleOf(module, session.runtimes, url);
      const manifest = manifestOf(module.original);
      if (manifest) return connect(manifest, role, {});
      const wanted = role === "app" || role === "compiled" || (session.config.native && role !== "glue");
      if (wanted && !bytes) {
        const exports = [...module.exportNames].slice(0, EXPORTS_NAMED).join(", ");
        session.warn("module-foreign", { exports: exports || "nothing" });
      }
      if (!bytes || !wanted) return attachUnprobed(guards);
      return module.synchronous ? loadNow(bytes, url, role) : load(bytes, url, role, module.appCode);
    },
  };
}
