import { Reader } from "../wire/reader.js";
import { equalBytes } from "../wire/writer.js";

const maxSteps = 128;
const maxRecords = 2 ** 20;
const outside = "a patch reaches outside its field";
const tooLong = "a patch has too many steps, or inserts too much";

/** The changes to the records of a list, a map or a nested message since an entry's base. */
export class Patch {
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  /** Returns the result for records that are so many ticks old. It does not change them. */
  applyTo(records: Uint8Array, behind: number): Uint8Array {
    const r = new Reader(this.#bytes);
    let result = records;
    let steps = r.varint();
    if (steps > maxSteps) throw new Error(tooLong);
    for (; steps > 0; steps--) {
      const age = r.varint();
      const splices = readSplices(r);
      if (age < behind) result = spliced(result, splices);
    }
    if (result.length > records.length + r.unread) throw new Error(tooLong); // all that is inserted and stays is written
    for (let at = 0; r.unread > 0; ) {
      at += r.varint();
      const content = r.bytes(r.varint());
      if (at + content.length > result.length) throw new Error(outside);
      if (result === records && !equalBytes(content, records.subarray(at, at + content.length))) result = new Uint8Array(records);
      if (result !== records) result.set(content, at);
      at += content.length;
    }
    return result;
  }
}

interface Splice {
  keep: number;
  remove: number;
  insert: number;
}

function readSplices(r: Reader): Splice[] {
  const splices = [];
  for (let count = r.varint(); count > 0; count--) splices.push({ keep: r.varint(), remove: r.varint(), insert: r.varint() });
  return splices;
}

/** Returns a copy of the records with zeros for what the splices insert. */
function spliced(records: Uint8Array, splices: readonly Splice[]): Uint8Array {
  if (splices.reduce((sum, { keep, remove }) => sum + keep + remove, 0) > records.length) throw new Error(outside);
  const size = splices.reduce((sum, { remove, insert }) => sum + insert - remove, records.length);
  if (size > maxRecords) throw new Error(tooLong);
  const result = new Uint8Array(size);
  let [from, to] = [0, 0];
  for (const { keep, remove, insert } of splices) {
    result.set(records.subarray(from, from + keep), to);
    from += keep + remove;
    to += keep + insert;
  }
  result.set(records.subarray(from), to);
  return result;
}
