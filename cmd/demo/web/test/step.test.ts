import { readFileSync } from "node:fs";
import { fromBinary, fromJson, toBinary, type JsonValue } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { BodySchema, ControlsSchema, LayoutSchema } from "../src/gen/demo/v1/world_pb.js";
import { step } from "../src/step.js";

interface Vectors {
  layout: JsonValue;
  inputRate: number;
  cases: { name: string; before: JsonValue; controls: JsonValue; inputs: number; after: JsonValue }[];
}

const vectors = JSON.parse(readFileSync(new URL("../../motion/testdata/steps.json", import.meta.url), "utf8")) as Vectors;
const layout = fromJson(LayoutSchema, vectors.layout);
const seconds = Math.floor(1e9 / vectors.inputRate) / 1e9; // a period is a whole number of nanoseconds

test.each(vectors.cases)("a body $name, exactly as on the server", ({ before, controls, inputs, after }) => {
  const body = fromJson(BodySchema, before);
  const sent = fromBinary(ControlsSchema, toBinary(ControlsSchema, fromJson(ControlsSchema, controls)));
  for (let i = 0; i < inputs; i++) step(layout, body, sent, seconds);
  expect(body).toEqual(fromJson(BodySchema, after));
});
