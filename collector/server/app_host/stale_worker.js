// Takes the place of a service worker that served a page without the shim, and has that page load again.
// The app then registers its own worker anew. Its caches and storage are left alone.
addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(leave()));

async function leave() {
  const pages = await clients.matchAll({ type: "window" });
  await registration.unregister();
  // With a fragment, the browser would only scroll.
  for (const page of pages) page.navigate(page.url.split("#")[0]);
}
