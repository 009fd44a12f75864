// The ways in which a thread or a process ends.

const FATAL_SIGNALS: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"];

/** `action` runs after the app's own `exit` listeners, which may call wasm too. It may run more than once. */
export function atEnd(action: () => void): void {
  process.emit = new Proxy(process.emit, {
    apply(emit, self, args) {
      if (args[0] !== "exit") return Reflect.apply(emit, self, args);
      try {
        return Reflect.apply(emit, self, args);
      } finally {
        action();
      }
    },
  });
  // The first is how `process.exit()` in such a listener ends.
  for (const name of ["reallyExit", "abort"]) {
    const apply = (end: () => void, self: unknown, args: unknown[]) => {
      action();
      return Reflect.apply(end, self, args);
    };
    Reflect.set(process, name, new Proxy(Reflect.get(process, name), { apply }));
  }
}

/** Tells which signals the app does not listen to: now, and whenever that changes. */
export function followUnheardSignals(tell: (signals: NodeJS.Signals[]) => void): void {
  const update = (added?: unknown) =>
    tell(FATAL_SIGNALS.filter((signal) => signal !== added && !process.listenerCount(signal)));
  process.on("newListener", (name) => FATAL_SIGNALS.includes(name as NodeJS.Signals) && update(name));
  process.on("removeListener", (name) => FATAL_SIGNALS.includes(name as NodeJS.Signals) && update());
  update();
}
