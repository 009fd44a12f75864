// Calls fib(15), and ends in the way that its file's name says. Under its own name, it runs each such copy.
const { spawnSync } = require("node:child_process");
const { basename } = require("node:path");

const forever = () => setInterval(() => {}, 1000);
const ENDINGS = {
  naturally() {},
  exit: () => process.exit(3),
  throwing() {
    throw new Error("a crash");
  },
  rejecting: () => Promise.reject(new Error("a crash")),
  signal() {
    forever();
    process.kill(process.pid, "SIGTERM");
  },
  "signal-in-a-loop"() {
    process.kill(process.pid, "SIGINT");
    for (;;);
  },
  "signal-sent-again"() {
    forever();
    process.once("SIGHUP", () => {
      console.log("listeners:", process.listenerCount("SIGHUP"));
      process.kill(process.pid, "SIGHUP");
    });
    process.kill(process.pid, "SIGHUP");
  },
  "exit-listener"(fib) {
    process.on("exit", () => {
      fib(10);
      process.exit(4);
    });
  },
};

const ending = ENDINGS[basename(__filename)];
if (ending) {
  const fib = require("./fib.cjs").load();
  console.log(fib(15));
  ending(fib);
} else {
  for (const name of Object.keys(ENDINGS)) {
    require("node:fs").copyFileSync(__filename, name);
    const { status, signal, stdout, stderr } = spawnSync(process.execPath, [name], { encoding: "utf8" });
    console.log(name, status, signal, JSON.stringify(stdout), stderr.match(/^Error.*/m)?.[0] ?? stderr);
  }
  console.error("the end");
  process.exitCode = 7;
}
