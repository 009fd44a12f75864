// What a worker's shim and its parent's say to each other. Both take these off the app's channel.

const KEY = "wasmscope:worker";

/**
 * `failed`: the app's script has not run, so the parent may start it afresh. `recording`: it, or a worker of
 * its own, has counts to hand in. `borrowing` comes with a port, for lending.ts.
 */
export type Signal = "started" | "failed" | "recording" | "borrowing" | "finish" | "finished";

export function signal(name: Signal): object {
  return { [KEY]: name };
}

export function takeSignal(event: Event): Signal | undefined {
  const name: Signal | undefined = (event as MessageEvent).data?.[KEY];
  if (name) event.stopImmediatePropagation();
  return name;
}

export function copyMessage(event: MessageEvent): MessageEvent {
  return new MessageEvent(event.type, { data: event.data, ports: [...event.ports] });
}
