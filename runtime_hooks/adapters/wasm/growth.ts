// Charges the growth that JavaScript asks for, as Emscripten's does, to the running call.
import type { Session } from "../../session";

const PAGE_BYTES = 65536;

export function followGrowth(session: Session): void {
  const { prototype } = WebAssembly.Memory;
  prototype.grow = new Proxy(prototype.grow, {
    apply(grow, memory: WebAssembly.Memory, args: unknown[]) {
      const pagesBefore: number | bigint = Reflect.apply(grow, memory, args);
      const [added] = args;
      // Another thread may have grown a shared memory since, so its size is the second choice. Converting
      // an object again would run the app's code.
      const bytes =
        Object(added) === added
          ? memory.buffer.byteLength - Number(pagesBefore) * PAGE_BYTES
          : Math.trunc(Number(added)) * PAGE_BYTES;
      if (bytes > 0)
        session.guard("Recording a memory's growth", () => session.recorderIfStarted?.noteGrowth(bytes));
      return pagesBefore;
    },
  });
}
