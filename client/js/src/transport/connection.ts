/** Names a way to reach a server. */
export type Transport = "webtransport" | "websocket";

/** Takes what arrives on a connection, and may keep the bytes. */
export interface Listener {
  /** The next part of the stream, cut anywhere. */
  stream(chunk: Uint8Array): void;
  datagram(message: Uint8Array): void;
  /** The stream has ended or broken. */
  end(): void;
}

/** A reliable byte stream and, on WebTransport, datagrams. No method throws or waits: a failure shows as the end. */
export interface Connection {
  readonly transport: Transport;
  readonly hasDatagrams: boolean;
  /** How many bytes wait for the stream. */
  backlog(): number;
  /** Call it once, before the first write. */
  listen(listener: Listener): void;
  write(bytes: Uint8Array<ArrayBuffer>): void;
  /** If it returns a promise, later datagrams queue up until that resolves. It never rejects. */
  sendDatagram(message: Uint8Array<ArrayBuffer>): Promise<void> | undefined;
  /** Ends the connection without waiting for the server. It may be called many times. */
  close(): void;
}

/** How many bytes may wait before unreliable messages are dropped. */
export const maxUnreliableBacklog = 64 << 10;
