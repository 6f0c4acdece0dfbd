import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    /** The folder of the built programs. */
    programs: string;
  }
}

/** Builds the servers once for all the tests, with the pages' bundles as they are. */
export default function build(project: TestProject): () => void {
  const folder = mkdtempSync(join(tmpdir(), "tactus-e2e-"));
  const packages = ["../cmd/demo", "../examples/minimal"];
  execFileSync("go", ["build", "-o", folder, ...packages], { cwd: import.meta.dirname, stdio: "inherit" });
  project.provide("programs", folder);
  return () => rmSync(folder, { recursive: true });
}
