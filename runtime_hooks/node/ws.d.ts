/** It has the browser's interface, as far as the transport uses that. */
declare module "ws" {
  export const WebSocket: typeof globalThis.WebSocket;
}
