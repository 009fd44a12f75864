/** `wasm:a/b` is assembly/a/b.ts, compiled to import an ordinary memory as `env.memory`. */
declare module "wasm:*" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** The same, for a shared memory. */
declare module "wasm-shared:*" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** `worker:./a.ts` is that file, bundled into the text of a script. */
declare module "worker:*" {
  const script: string;
  export default script;
}

/** The same, for a worker thread of Node. */
declare module "node-worker:*" {
  const script: string;
  export default script;
}

declare module "*.py" {
  const source: string;
  export default source;
}

declare module "*.dll" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
