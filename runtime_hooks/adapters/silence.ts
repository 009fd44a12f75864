// With --native, the profiler's own calls into an interpreter would show up as the app's.

interface Switch {
  connect(): void;
  disconnect(): void;
}

const interpreters: WeakRef<Switch>[] = [];
const keptAlive = new WeakMap<object, Switch>();
let silent = false;

/** `owner` is something that lives as long as the interpreter does. */
export function addInterpreter(owner: object, probes: Switch): void {
  keptAlive.set(owner, probes);
  interpreters.push(new WeakRef(probes));
}

export function isSilent(): boolean {
  return silent;
}

/** Nothing that `action` runs in an interpreter is recorded as a wasm or import frame. */
export function withoutProbes<Result>(action: () => Result): Result {
  if (silent || !interpreters.length) return action();
  silent = true;
  for (const interpreter of interpreters) interpreter.deref()?.disconnect();
  try {
    return action();
  } finally {
    silent = false;
    for (const interpreter of interpreters) interpreter.deref()?.connect();
  }
}
