// Passes on what the engine's sampler gives, as a browser's driver does.
import inspector from "node:inspector";
import type { Session } from "../session";

// About a minute of a process that has yet to load wasm.
const MOST_HELD = 64;

/**
 * Before the shim begins its first batch. `hasWasm` is one i32 for the whole process: most processes of a command
 * are tools that run none, and stay out of the profile.
 */
export function passOnSamples(session: Session, hasWasm: Int32Array): void {
  const held: object[] = [];
  const engine = new inspector.Session();
  engine.connect();
  engine.on("Profiler.consoleProfileFinished", ({ params }) => {
    // The app may call `console.profile` too.
    if (!params.title?.startsWith('{"wasmscope"')) return;
    if (held.push(params) > MOST_HELD) held.shift();
    if (!Atomics.load(hasWasm, 0)) return;
    for (const event of held.splice(0)) session.send({ type: "samples", event: JSON.stringify(event) });
  });
  engine.post("Profiler.enable");
  session.on("runtime", () => Atomics.store(hasWasm, 0, 1));
}
