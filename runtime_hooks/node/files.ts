// A module that the app reads from disk gets its name, and its symbol files, from its path.
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { noteDownload } from "../adapters/wasm/downloads";

const MAGIC = Buffer.from("\0asm");

export function watchFileReads(): void {
  fs.readFileSync = new Proxy(fs.readFileSync, {
    apply: (read, self, args) => noted(args[0], Reflect.apply(read, self, args)),
  });
  fs.promises.readFile = new Proxy(fs.promises.readFile, {
    apply: (read, self, args) =>
      Reflect.apply(read, self, args).then((data: unknown) => noted(args[0], data)),
  });
  fs.readFile = new Proxy(fs.readFile, {
    apply(read, self, args) {
      const done = args.at(-1);
      if (typeof done !== "function") return Reflect.apply(read, self, args);
      const noting = (error: unknown, ...data: unknown[]) =>
        done(error, ...data.map((each) => noted(args[0], each)));
      return Reflect.apply(read, self, args.with(-1, noting));
    },
  });
}

function noted(path: unknown, data: unknown): unknown {
  if (!Buffer.isBuffer(data) || !MAGIC.equals(data.subarray(0, MAGIC.length))) return data;
  if (typeof path === "string") noteDownload(data.length, pathToFileURL(path).href);
  else if (path instanceof URL) noteDownload(data.length, path.href);
  return data;
}
