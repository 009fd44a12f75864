// Finds the URL of a module that the app downloaded itself and compiled from bytes. The URL gives the
// module its name and says where its symbol files are.

const REMEMBERED = 500;
const BY_SCRIPT = new Set(["fetch", "xmlhttprequest", "link", "other"]);

const urls = new Map<number, string>();

export function noteDownload(size: number, url: string): void {
  urls.delete(size);
  urls.set(size, url);
  if (urls.size > REMEMBERED) urls.delete(urls.keys().next().value as number);
}

/** Returns a function from a size in bytes to the latest download of exactly that size. */
export function watchDownloads(): (size: number) => string | undefined {
  const remember = (entries: PerformanceEntryList) => {
    for (const { initiatorType, decodedBodySize, name } of entries as PerformanceResourceTiming[]) {
      if (!BY_SCRIPT.has(initiatorType) || /\.(js|mjs|json|css|html|py|txt)([?#]|$)/.test(name)) continue;
      noteDownload(decodedBodySize, name);
    }
  };
  if (typeof PerformanceObserver === "undefined") return () => undefined;
  const observer = new PerformanceObserver((list) => remember(list.getEntries()));
  observer.observe({ type: "resource", buffered: true });
  return (size) => {
    remember(observer.takeRecords());
    return urls.get(size);
  };
}
