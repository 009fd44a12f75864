// JavaScript before wasm, above it, in a worker, and in a process that has none.
import { execFileSync } from "node:child_process";
import { isMainThread, Worker } from "node:worker_threads";
import { load } from "./fib.cjs";

// By the time on the processor, so that a loaded machine still samples it.
function spin() {
  for (const began = process.cpuUsage(); process.cpuUsage(began).user < 200_000; );
}
const beforeWasm = () => spin();
const inWorker = () => spin();
const inTool = () => spin();
const callWasm = (fib) => fib(32);

if (!isMainThread) inWorker();
else if (process.argv[2]) inTool();
else {
  beforeWasm();
  callWasm(load());
  execFileSync(process.execPath, [process.argv[1], "tool"]);
  new Worker(new URL(import.meta.url));
}
