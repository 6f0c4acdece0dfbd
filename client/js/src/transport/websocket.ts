import type { Connection } from "./connection.js";

/** What a browser's WebSocket and that of the `ws` package have in common. */
export interface Socket {
  binaryType: string;
  readonly bufferedAmount: number;
  readonly readyState: number;
  send(data: Uint8Array<ArrayBuffer>): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "open" | "close" | "error", listener: (event: object) => void): void;
}

const open = 1;

/** Waits for a new socket to open. The signal bounds only that. */
export function openWebSocket(socket: Socket, close: () => void, signal: AbortSignal): Promise<Connection> {
  socket.binaryType = "arraybuffer";
  const connection: Connection = {
    transport: "websocket",
    hasDatagrams: false,
    backlog: () => socket.bufferedAmount,
    listen(listener) {
      socket.addEventListener("message", ({ data }) => {
        if (data instanceof ArrayBuffer) listener.stream(new Uint8Array(data));
        else close(); // text is no part of the protocol
      });
      socket.addEventListener("close", () => listener.end());
    },
    write(bytes) {
      if (socket.readyState === open) socket.send(bytes);
    },
    sendDatagram: () => undefined,
    close,
  };
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", close);
    socket.addEventListener("open", () => {
      signal.removeEventListener("abort", close);
      resolve(connection);
    });
    // A browser does not say why a WebSocket failed.
    socket.addEventListener("error", (event) => reject(new Error("message" in event ? String(event.message) : "it failed to open")));
    socket.addEventListener("close", () => reject(new Error("it was closed")));
  });
}
