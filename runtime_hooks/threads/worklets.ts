// Puts a recorder into each audio worklet, ahead of the app's scripts. The page lends it all else.
import workletScript from "worker:../worklet_shim.ts";
import type { ProbingServices } from "../lending/lending";
import {
  createObjectUrl,
  dateNow,
  hasSharedMemory,
  nativeFetch,
  performanceNow,
  timeOrigin,
} from "../platform";
import type { Session } from "../session";
import { endsWithin } from "../transport/patience";
import { fileName } from "../urls";
import type { WorkletStart } from "../worklet_shim";
import { serveChild } from "./services";
import { absolute, type NoteUnreached } from "./unreached";

// Also in worklet_shim.ts, which must not be imported here.
const PROCESSOR: WorkletStart["processor"] = "wasmscope";
const START_WAIT_MS = 2000;

export function reachWorklets(session: Session, note: NoteUnreached, probing: ProbingServices): void {
  if (typeof Worklet === "undefined") return;
  const contexts = followAudioContexts();
  const entries = new WeakMap<Worklet, Promise<boolean>>();
  const { addModule } = Worklet.prototype;

  async function enter(worklet: Worklet, context: BaseAudioContext, name: string): Promise<boolean> {
    await addModule.call(worklet, createObjectUrl(new Blob([workletScript], { type: "text/javascript" })));
    const { port } = new AudioWorkletNode(context, PROCESSOR);
    const [services, transport] = [new MessageChannel(), new MessageChannel()];
    const stopLending = serveChild(session, services.port1, { transport: transport.port1, probing });
    const { thread, config } = session;
    const key = thread.childKey();
    // An offline context's worklet lives on.
    context.addEventListener("statechange", () => {
      if (context.state !== "closed" || context instanceof OfflineAudioContext) return;
      session.noteTerminated(key);
      stopLending();
    });
    const start: WorkletStart = {
      processor: PROCESSOR,
      config,
      identity: [`audio worklet ${name}`, thread.url, await thread.recording, key, thread.browser],
      services: services.port2,
      transport: transport.port2,
      timeOrigin,
      dateAtOrigin: dateAtOrigin(),
      hasSharedMemory,
    };
    port.postMessage(start, [services.port2, transport.port2]);
    return endsWithin(new Promise((resolve) => (port.onmessage = resolve)), START_WAIT_MS);
  }

  Worklet.prototype.addModule = new Proxy(addModule, {
    apply(_addModule, worklet: Worklet, args) {
      const script = absolute(args[0]);
      const name = script?.startsWith("http") ? fileName(script) : "(inline)";
      const context = session.stopped ? undefined : contexts.get(worklet);
      if (!context) {
        note("worklet", name, script);
        return Reflect.apply(addModule, worklet, args);
      }
      // The app may revoke its URL as soon as this call returns.
      const kept = script?.startsWith("blob:") ? keepBlob(script) : undefined;
      const entered = entries.get(worklet) ?? enter(worklet, context, name).catch(() => false);
      entries.set(worklet, entered);
      return entered.then(async (isIn) => {
        const url = (await kept) ?? args[0];
        if (!isIn) note("worklet", name, absolute(url));
        return Reflect.apply(addModule, worklet, [url, ...args.slice(1)]);
      });
    },
  });
}

function keepBlob(url: string): Promise<string | undefined> {
  return nativeFetch(url).then(
    async (response) => createObjectUrl(await response.blob()),
    () => undefined,
  );
}

/** A worklet does not know its context. */
function followAudioContexts(): WeakMap<Worklet, BaseAudioContext> {
  const contexts = new WeakMap<Worklet, BaseAudioContext>();
  const prototype = globalThis.BaseAudioContext?.prototype ?? {};
  const get = Object.getOwnPropertyDescriptor(prototype, "audioWorklet")?.get;
  if (!get) return contexts;
  Object.defineProperty(prototype, "audioWorklet", {
    get(this: BaseAudioContext) {
      const worklet = get.call(this);
      contexts.set(worklet, this);
      return worklet;
    },
  });
  return contexts;
}

/** Read just as `Date.now()` moves, since it is in whole milliseconds. */
function dateAtOrigin(): number {
  const [before, end] = [dateNow(), performanceNow() + 2];
  while (dateNow() === before && performanceNow() < end);
  return dateNow() - performanceNow();
}
