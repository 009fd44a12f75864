// Tells library code from the app's, as `Runtime.is_library` does in the collector.
import type { Config, Runtime } from "./protocol";

/** The fields of a function that are known. */
type Known = Runtime["library"];

export type LibraryTest = (known: Known) => boolean;

export function libraryTest({ runtimes }: Pick<Config, "runtimes">, runtime: string): LibraryTest {
  const patterns = Object.entries(runtimes[runtime]?.library ?? {}).map(
    ([field, source]) => [field as keyof Known, new RegExp(source)] as const,
  );
  return (known) => patterns.some(([field, pattern]) => pattern.test(known[field] ?? ""));
}
