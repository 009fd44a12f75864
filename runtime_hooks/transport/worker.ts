// Owns the socket, so that data leaves while the recorded thread is busy.
import { Connection, type FromConnection, type ToConnection } from "./connection";

/** From a thread that has started this worker for another. `orphaned`: that one has ended. */
export type FromLender = { type: "lend"; port: MessagePort } | { type: "orphaned" };

// Lets the watchdog read what an ended thread has left in its memory.
const LAST_LOOK_MS = 1000;
let borrower: MessagePort | undefined;

const connection = new Connection((message: FromConnection) => {
  borrower?.postMessage(message);
  postMessage(message);
});

function closeOnceSent(): void {
  setInterval(() => connection.isDrained && close(), LAST_LOOK_MS);
}

addEventListener("message", ({ data }: MessageEvent<ToConnection | FromLender>) => {
  if (data.type === "lend") {
    borrower = data.port;
    borrower.onmessage = (event: MessageEvent<ToConnection>) => {
      connection.handle(event.data);
      if (event.data.type === "end") closeOnceSent();
    };
  } else if (data.type === "orphaned") closeOnceSent();
  else connection.handle(data);
});
postMessage({ type: "started" });
