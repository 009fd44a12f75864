// What these names mean in the shim under Node; the bundler substitutes them. Node lacks some, and a test
// runner replaces others with fakes or with jsdom's.
import { Blob as NodeBlob } from "node:buffer";
import { webcrypto } from "node:crypto";
import inspector from "node:inspector";
import { pathToFileURL } from "node:url";

export const { URL, URLSearchParams, TextDecoder, TextEncoder, performance, queueMicrotask } = globalThis;
export const Blob = NodeBlob;
export const crypto = webcrypto;

export const location = {
  get href(): string {
    return pathToFileURL(`${process.cwd()}/`).href;
  },
};

const { profile, profileEnd } = Reflect.get(inspector, "console") as Console;
/** The command's output is its own. The collector prints the warnings. */
export const console = { warn(): void {}, profile, profileEnd };

/** Only a way to the relay, which makes the real form. */
export class FormData extends Map<string, NodeBlob> {
  append(name: string, file: NodeBlob): void {
    this.set(name, file);
  }
}
