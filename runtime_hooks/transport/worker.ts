// Owns the socket, so that data leaves while the recorded thread is busy.
import { Connection, type ToConnection } from "./connection";

const connection = new Connection((message) => postMessage(message));
addEventListener("message", (event: MessageEvent<ToConnection>) => connection.handle(event.data));
postMessage({ type: "started" });
