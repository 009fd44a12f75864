// Profiles any module: the collector adds probes to it, and each instance is connected to the recorder.
import { nativeWasm } from "../../platform";
import type { Session } from "../../session";
import type { Adapter, Attachment, LoadedModule } from "../adapter";
import { attachProbed, attachUnprobed } from "./attachment";
import { watchDownloads } from "./downloads";
import { hideAddedExports, manifestIn, manifestOf } from "./manifest";
import { hashOf, probe } from "./probing";
import { runExchange, runExchangeNow } from "./requests";
import { type Role, roleOf } from "./roles";
import { lastSection, START_SECTION } from "./sections";
import { TrapGuards } from "./trap_guards";

type Bytes = Uint8Array<ArrayBuffer>;

export function wasmAdapter(session: Session): Adapter {
  const guards = new TrapGuards(() => session.recorder);
  const downloadOfSize = watchDownloads();
  const { endpoint, native } = session.config;
  hideAddedExports();

  // A start function would run before the probes can be connected, so instances come from a copy without
  // one. The app's module keeps it, as the app may post that to a thread that has no profiler.
  function attach(bytes: Bytes, role: Role, startless?: WebAssembly.Module): Attachment {
    return {
      ...attachProbed(session, guards, manifestIn(bytes), role, Boolean(startless)),
      bytes,
      twin: startless,
    };
  }

  async function load(module: LoadedModule, bytes: Bytes, url: string | undefined, role: Role) {
    // Starts the recorder and its ticker while the collector works.
    void session.recorder;
    const probed = await runExchange(probe(endpoint, { bytes, url, hash: await hashOf(bytes) }));
    const copy = withoutStart(probed);
    return attach(probed, role, copy && (await nativeWasm.compile(copy, ...module.options)));
  }

  function loadNow(module: LoadedModule, bytes: Bytes, url: string | undefined, role: Role) {
    const probed = runExchangeNow(probe(endpoint, { bytes, url, hash: undefined }));
    const copy = withoutStart(probed);
    return attach(probed, role, copy && new nativeWasm.Module(copy, ...module.options));
  }

  return {
    runtime: "wasm",
    inspect(module) {
      const { bytes } = module;
      const url = module.url ?? (bytes && downloadOfSize(bytes.length));
      const role = roleOf(module, session.runtimes, url);
      const manifest = manifestOf(module.original);
      if (manifest) return attachProbed(session, guards, manifest, role, false);
      const wanted = role === "app" || (native && role !== "glue");
      if (!bytes || !wanted) return attachUnprobed(guards);
      return (module.synchronous ? loadNow : load)(module, bytes, url, role);
    },
  };
}

function withoutStart(probed: Bytes): Bytes | undefined {
  const start = lastSection(probed, START_SECTION);
  if (!start) return undefined;
  const copy = new Uint8Array(probed.length - (start.end - start.header));
  copy.set(probed.subarray(0, start.header));
  copy.set(probed.subarray(start.end), start.header);
  return copy;
}
