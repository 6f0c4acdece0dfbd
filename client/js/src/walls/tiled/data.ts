import { quote, within } from "./fields.js";

/** Decodes a layer's or a chunk's tiles. It unpacks little more than the count that it should hold. */
export async function gidsOf(data: unknown, compression: string, count: number): Promise<Uint32Array> {
  data ??= [];
  if (typeof data !== "string") {
    if (Array.isArray(data) && data.every((gid) => typeof gid === "number" && gid === gid >>> 0)) return Uint32Array.from(data as number[]);
    throw new Error("its data is not a list of tile ids");
  }
  if (!["", "zlib", "gzip"].includes(compression)) {
    throw new Error(`its compression is ${quote(compression)}: set the map's Tile Layer Format to CSV, zlib or gzip`);
  }
  try {
    let bytes = Uint8Array.from(atob(data), (c) => c.charCodeAt(0));
    if (compression) bytes = await unpack(bytes, compression === "zlib" ? "deflate" : "gzip", (count + 1) * 4);
    const view = new DataView(bytes.buffer);
    return new Uint32Array(bytes.length >> 2).map((_, i) => view.getUint32(i * 4, true));
  } catch (error) {
    throw within("its data is damaged", error);
  }
}

async function unpack(packed: Uint8Array<ArrayBuffer>, format: CompressionFormat, limit: number): Promise<Uint8Array<ArrayBuffer>> {
  // A browser unpacks each piece whole, so small pieces bound what it makes beyond the limit.
  const piece = 4096;
  let sent = 0;
  const source = new ReadableStream<BufferSource>({
    pull(controller) {
      if (sent < packed.length) controller.enqueue(packed.subarray(sent, sent + piece));
      else controller.close();
      sent += piece;
    },
  });
  const reader = source.pipeThrough(new DecompressionStream(format)).getReader();
  const bytes = new Uint8Array(limit);
  let size = 0;
  while (size < limit) {
    const { done, value } = await reader.read();
    if (done) return bytes.subarray(0, size);
    bytes.set(value.subarray(0, limit - size), size);
    size += value.length;
  }
  await reader.cancel();
  return bytes;
}
