import { defineConfig } from "vitest/config";

// Every test waits for conditions. These limits only end one that would otherwise hang.
export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "lag" ? "lag.bench.ts" : "*.test.ts"],
    globalSetup: "./build.ts",
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000 } },
  },
}));
