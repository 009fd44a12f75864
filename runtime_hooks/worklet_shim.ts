// The shim of an audio worklet, which has no timers, no network and no clock but `Date`.
import { wasmAdapter } from "./adapters/wasm/adapter";
import { borrowedProber } from "./adapters/wasm/lent_probing";
import { ModuleLoader } from "./intercept/module_loader";
import { interceptWebAssembly } from "./intercept/webassembly";
import { hideSharedMemory } from "./isolation";
import { Lender } from "./lending/lending";
import { adoptClock, dateNow } from "./platform";
import type { Config } from "./protocol";
import { Session } from "./session";
import { ThreadIdentity } from "./thread_identity";
import { BorrowedLink } from "./transport/borrowed_link";

declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

const PROCESSOR = "wasmscope";

export interface WorkletStart {
  processor: typeof PROCESSOR;
  config: Config;
  identity: ConstructorParameters<typeof ThreadIdentity>;
  services: MessagePort;
  transport: MessagePort;
  /** The page's, and what `Date.now()` was then. */
  timeOrigin: number;
  dateAtOrigin: number;
  hasSharedMemory: boolean;
}

function install(start: WorkletStart): void {
  const { config } = start;
  const page = new Lender(start.services);
  adoptClock({
    ...start,
    // The middle of the millisecond, so that it is no earlier than the ticker's time on average.
    performanceNow: () => dateNow() + 0.5 - start.dateAtOrigin,
    setTimer: (action, milliseconds) => page.ask("delay", milliseconds).then(action),
  });
  hideSharedMemory(config);
  const thread = new ThreadIdentity(...start.identity);
  const session = new Session(config, thread, (report) => {
    void page.ask("transport", undefined);
    return new BorrowedLink(config.endpoint, report, start.transport);
  });
  const adapter = wasmAdapter(session, borrowedProber(page, thread.name));
  session.on("runtime", () => session.warn("worklet-clock", { thread: thread.name }));
  interceptWebAssembly(new ModuleLoader(session, [adapter]));
}

registerProcessor(
  PROCESSOR,
  class extends AudioWorkletProcessor {
    constructor() {
      super();
      this.port.onmessage = ({ data }: MessageEvent<WorkletStart>) => {
        install(data);
        this.port.postMessage("installed");
      };
    }

    process(): boolean {
      return false;
    }
  },
);
