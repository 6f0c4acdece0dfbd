import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createRegistry, fromJsonString } from "@bufbuild/protobuf";
import { checkVectors } from "@tactus/client";
import { loadTiled } from "@tactus/client/walls";
import { expect, test } from "vitest";
import { BalanceSchema, file_shooter_v1_shooter, type Input } from "../src/gen/shooter/v1/shooter_pb.js";
import { step } from "../src/step.js";

const read = (path: string): string => readFileSync(join(import.meta.dirname, "../../game", path), "utf8");

test("the step gives the bits that Go's does", async () => {
  const { walls } = await loadTiled("arena.tmj", { read });
  const balance = fromJsonString(BalanceSchema, read("testdata/balance.json"));
  const check = (): number =>
    checkVectors(read("testdata/step.json"), createRegistry(file_shooter_v1_shooter), (s, input: Input) => step(walls, balance, s, input));
  expect(check()).toBe(700);
  balance.buggyDrag += 1e-6;
  expect(check).toThrow("buggies");
});
