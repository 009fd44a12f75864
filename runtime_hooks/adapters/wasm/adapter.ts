// Profiles any module: the collector adds probes to it, and each instance is connected to the recorder.
import type { Session } from "../../session";
import type { Adapter, Attachment } from "../adapter";
import { attachProbed, attachUnprobed } from "./attachment";
import { watchDownloads } from "./downloads";
import { hideAddedExports, manifestIn, manifestOf } from "./manifest";
import { hashOf, probe } from "./probing";
import { runExchange, runExchangeNow } from "./requests";
import { type Role, roleOf } from "./roles";
import { TrapGuards } from "./trap_guards";
import { canProbeInLine, twinBytes, withoutStart } from "./twin";

type Bytes = Uint8Array<ArrayBuffer>;

export function wasmAdapter(session: Session): Adapter {
  const guards = new TrapGuards(
    () => session.recorder,
    (depth) => session.warn("stack-overflow", { depth }),
  );
  const downloadOfSize = watchDownloads();
  const { endpoint, native } = session.config;
  hideAddedExports();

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
      ...attachProbed(session, guards, manifest, role, { inLine, startIsDeferred: Boolean(startless) }),
      bytes,
      twinBytes: startless ?? copy,
    };
  }

  // The probes of an interpreter are switched off at times, which those in line cannot be.
  const probing = (bytes: Bytes, url: string | undefined, role: Role, hash?: string) =>
    probe(endpoint, { bytes, url, hash }, role !== "interpreter" && canProbeInLine());

  async function load(bytes: Bytes, url: string | undefined, role: Role) {
    // Starts the recorder and its ticker while the collector works.
    void session.recorder;
    return attach(await runExchange(probing(bytes, url, role, await hashOf(bytes))), role);
  }

  function loadNow(bytes: Bytes, url: string | undefined, role: Role) {
    return attach(runExchangeNow(probing(bytes, url, role)), role);
  }

  return {
    runtime: "wasm",
    inspect(module) {
      const { bytes } = module;
      const url = module.url ?? (bytes && downloadOfSize(bytes.length));
      const role = roleOf(module, session.runtimes, url);
      const manifest = manifestOf(module.original);
      if (manifest) return attachProbed(session, guards, manifest, role, {});
      const wanted = role === "app" || (native && role !== "glue");
      if (!bytes || !wanted) return attachUnprobed(guards);
      return (module.synchronous ? loadNow : load)(bytes, url, role);
    },
  };
}
