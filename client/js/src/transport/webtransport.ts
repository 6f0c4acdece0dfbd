import type { Connection } from "./connection.js";

type Duplex = ReadableWritablePair<Uint8Array, Uint8Array>;

/** Older browsers have only `writable`, and newer ones may have only `createWritable`. */
interface Datagrams extends Duplex {
  createWritable?(): WritableStream<Uint8Array>;
}

const ignore = () => undefined;

/** Opens a session and its one stream. The signal bounds only that. */
export async function openWebTransport(
  url: string,
  certificateHash: Uint8Array<ArrayBuffer> | undefined,
  signal: AbortSignal,
): Promise<Connection> {
  signal.throwIfAborted();
  const options = certificateHash && { serverCertificateHashes: [{ algorithm: "sha-256", value: certificateHash }] };
  const session = new WebTransport(url, options);
  session.closed.catch(ignore); // the stream reports the end, after the last bytes that arrived
  const close = () => {
    try {
      session.close();
    } catch {
      // Some browsers throw if the session is still connecting, or has failed.
    }
  };
  signal.addEventListener("abort", close);
  try {
    await session.ready;
    return connectionOver(await session.createBidirectionalStream(), session.datagrams, close);
  } catch (error) {
    close();
    throw error;
  } finally {
    signal.removeEventListener("abort", close);
  }
}

function connectionOver(stream: Duplex, datagrams: Datagrams, close: () => void): Connection {
  const reliable = new Sink(stream.writable);
  const unreliable = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
  return {
    transport: "webtransport",
    hasDatagrams: true,
    backlog: () => reliable.backlog,
    listen(listener) {
      void pump(stream.readable, (chunk) => listener.stream(chunk)).finally(() => listener.end());
      void pump(datagrams.readable, (message) => listener.datagram(message));
    },
    write: (bytes) => reliable.write(bytes),
    sendDatagram: (message) => unreliable.write(message).catch(ignore),
    close,
  };
}

/** Passes on what is read, until the source ends or breaks. */
async function pump(source: ReadableStream<Uint8Array>, take: (bytes: Uint8Array) => void): Promise<void> {
  const reader = source.getReader();
  for (;;) {
    const result = await reader.read().catch(ignore);
    if (!result || result.done) return;
    take(result.value);
  }
}

/** Writes without waiting, and counts the bytes that have not been taken yet. */
class Sink {
  backlog = 0;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;

  constructor(stream: WritableStream<Uint8Array>) {
    this.#writer = stream.getWriter();
  }

  write(bytes: Uint8Array): void {
    const size = bytes.length;
    const done = () => (this.backlog -= size);
    this.backlog += size;
    this.#writer.write(bytes).then(done, done);
  }
}
