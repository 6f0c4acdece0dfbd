import { build } from "esbuild";
import { expect, test } from "vitest";

test("a browser bundle holds nothing but the client and protobuf", async () => {
  const { metafile } = await build({
    absWorkingDir: import.meta.dirname,
    stdin: { contents: 'export * from "../src/index.js";', resolveDir: import.meta.dirname },
    bundle: true,
    metafile: true,
    write: false,
  });
  const foreign = Object.keys(metafile.inputs).filter((path) => !/^(<stdin>|\.\.\/src\/)|@bufbuild\/protobuf/.test(path));
  expect(foreign).toEqual([]);
});
