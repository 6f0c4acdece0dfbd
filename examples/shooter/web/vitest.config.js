import { join } from "node:path";
import { defineConfig } from "vitest/config";

// As tsconfig.base.json does, so that the client need not be built first.
const client = join(import.meta.dirname, "../../../client/js/src");

export default defineConfig({
  resolve: { alias: { "@tactus/client/walls": join(client, "walls/index.ts"), "@tactus/client": join(client, "node.ts") } },
});
