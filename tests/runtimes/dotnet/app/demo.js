// What the test assembly calls in the page, and `demo.ready` once its exports are in `demo.host`.
globalThis.demo = {
  there() {
    demo.host.Back();
    try {
      demo.host.Fail();
    } catch {
      demo.failures++;
    }
  },
  failures: 0,
  ask: () => DotNet.invokeMethod("Demo", "Answer"),
  notify: () => void DotNet.invokeMethodAsync("Demo", "Answer"),
  seconds: 1,
  spinSeconds: () => demo.seconds,
  async attach(runtime) {
    demo.host = (await runtime.getAssemblyExports("Demo")).Bookkeeping.Host;
    demo.readyAt = performance.now();
    demo.ready = true;
  },
};
