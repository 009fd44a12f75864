// A thread that waits in `Atomics.wait` is idle, though its stack is not empty.
import type { Recorder } from "./recorder";

export function followWaits(currentRecorder: () => Recorder | undefined): void {
  if (typeof Atomics === "undefined") return;
  Atomics.wait = new Proxy(Atomics.wait, {
    apply(wait, self, args) {
      const recorder = currentRecorder();
      if (!recorder) return Reflect.apply(wait, self, args);
      recorder.setParked(true);
      try {
        return Reflect.apply(wait, self, args);
      } finally {
        recorder.setParked(false);
      }
    },
  });
}
