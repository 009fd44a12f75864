// A test runner follows SIGTERM with SIGKILL within a moment, in which a child's last counts may not have left.
import { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const LONGEST_WAIT_MS = 5000;
const POLL_MS = 10;
const { wait } = Atomics;

/** This file exists for as long as the process has something to report. */
export function markerOf(folder: string, pid: number | undefined): string {
  return join(folder, `${pid}.recording`);
}

export function letChildrenReport(folder: string): void {
  ChildProcess.prototype.kill = new Proxy(ChildProcess.prototype.kill, {
    apply(kill, child: ChildProcess, args) {
      const isRunning = child.exitCode === null && child.signalCode === null;
      if (args[0] === "SIGKILL" && child.killed && isRunning) waitUntilGone(markerOf(folder, child.pid));
      return Reflect.apply(kill, child, args);
    },
  });
}

function waitUntilGone(marker: string): void {
  const never = new Int32Array(new SharedArrayBuffer(4));
  for (let waited = 0; waited < LONGEST_WAIT_MS && existsSync(marker); waited += POLL_MS)
    wait(never, 0, 0, POLL_MS);
}
