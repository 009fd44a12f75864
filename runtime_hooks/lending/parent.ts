// A dedicated worker's way to the shim that started it.
import { Lender } from "./lending";
import { type Signal, signal } from "./signals";

const postToParent = (globalThis as { postMessage?(message: unknown, transfer: Transferable[]): void })
  .postMessage;
let hasParent = false;
let lender: Lender | undefined;

export function meetParent(): void {
  hasParent = Boolean(postToParent);
}

/** False in a thread that has no such parent. */
export function say(name: Signal, ...transfer: Transferable[]): boolean {
  if (hasParent) postToParent?.call(globalThis, signal(name), transfer);
  return hasParent;
}

export function parentLender(): Lender | undefined {
  if (lender || !hasParent) return lender;
  const { port1, port2 } = new MessageChannel();
  say("borrowing", port2);
  lender = new Lender(port1);
  return lender;
}
