import { once } from "node:events";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { ServerLog } from "./server-log.js";

test("a panic in a server's log fails the test, wherever the line was cut", async () => {
  const [output, errors] = [new PassThrough(), new PassThrough()];
  const log = new ServerLog(output, errors);
  errors.write("ERROR an actor ");
  output.end("listening\n");
  await once(output, "end");
  log.check();

  errors.end("panicked error=boom\n");
  await once(errors, "end");
  expect(() => log.check()).toThrow("error=boom");
});
