// Each worker calls fib(workerData.n), and ends in another way.
import { once } from "node:events";
import { createServer } from "node:http";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { compile, load } from "./fib.cjs";

function start(name, n, options = {}) {
  const workerData = { name, n, ...options.workerData };
  return new Worker(new URL(import.meta.url), { name, ...options, workerData });
}

if (isMainThread) {
  const done = new Int32Array(new SharedArrayBuffer(4));
  start("awaited", 10, { workerData: { done } });
  Atomics.wait(done, 0, 0);
  await once(start("posted", 11, { workerData: { module: compile() } }), "exit");
  await once(start("bare", 12, { env: {}, execArgv: [] }), "exit");
  console.log((await once(start("crashing", 13), "error"))[0].message);
  for (const worker of [start("idle", 14), start("spinning", 15)].map(async (worker) => {
    await once(worker, "message");
    await worker.terminate();
  }))
    await worker;

  // Node's own HTTP parser is wasm too.
  const server = createServer((_request, response) => response.end("fetched")).listen(0, "127.0.0.1");
  await once(server, "listening");
  console.log(await (await fetch(`http://127.0.0.1:${server.address().port}`)).text());

  await once(start("left", 16), "message");
  process.exit(0);
} else {
  const { name, n, module, done } = workerData;
  load(module)(n);
  parentPort.postMessage("done");
  if (done) Atomics.notify(done, 0, Atomics.store(done, 0, 1));
  if (name === "crashing") throw new Error("a crash");
  if (name === "idle") setInterval(() => {}, 1000);
  while (name === "spinning" || name === "left");
}
