// A thread that waits in `Atomics.wait` is idle, though its stack is not empty.

export function followWaits(setParked: (parked: boolean) => void): void {
  if (typeof Atomics === "undefined") return;
  Atomics.wait = new Proxy(Atomics.wait, {
    apply(wait, self, args) {
      setParked(true);
      try {
        return Reflect.apply(wait, self, args);
      } finally {
        setParked(false);
      }
    },
  });
}
