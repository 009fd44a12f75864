// Stands in for a function of a runtime. collector/runtimes/patch.py says how.

import { nativeFetch } from "../platform";
import { ROUTES } from "../protocol";
import type { Session } from "../session";
import { type Edit, edited } from "./edits";

/** The module with the hooks that its `Runtime` record locates, and a table that can grow. Throws the reason. */
export async function withHooks(
  session: Session,
  runtime: string,
  bytes: Uint8Array<ArrayBuffer>,
): Promise<Uint8Array<ArrayBuffer>> {
  const url = new URL(ROUTES.hooks(runtime), session.config.endpoint);
  const request = { method: "POST", body: new Blob([bytes]) };
  const response = await session.patience.during(() => nativeFetch(url, request));
  if (!response.ok) throw new Error(`the collector answered with status ${response.status}`);
  const answer: { edits: Edit[] } | { unrecognised: string } = await response.json();
  if ("unrecognised" in answer) throw new Error(answer.unrecognised);
  return edited(bytes, answer.edits);
}

export class Hook {
  private index = 0;

  private constructor(
    readonly state: WebAssembly.Global,
    readonly hooked: (...args: number[]) => number,
  ) {}

  /** Nothing if the runtime was not given this hook. */
  static of(exports: WebAssembly.Exports, name: string): Hook | undefined {
    const state = exports[`wasmscope:hook:${name}`];
    const hooked = exports[`wasmscope:hooked:${name}`] as (...args: number[]) => number;
    return state instanceof WebAssembly.Global ? new Hook(state, hooked) : undefined;
  }

  /** `index` is the stand-in's place in the runtime's table. */
  connect(index: number): void {
    this.index = index;
  }

  setActive(isActive: boolean): void {
    this.state.value = isActive ? this.index : 0;
  }

  /** For the stand-in: calls the runtime's own function. */
  original(...args: number[]): number {
    this.state.value = -this.index;
    return this.hooked(...args);
  }
}
