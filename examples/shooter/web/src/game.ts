import type { Client } from "@tactus/client";
import type { Walls } from "@tactus/client/walls";
import * as pb from "./gen/shooter/v1/shooter_pb.js";
import { step } from "./step.js";

export type Tables = ReturnType<typeof follow>;

/** Declares the game's tables, and predicts what the player owns. Each of its own shots is reported once. */
export function follow(client: Client, walls: Walls, shot: () => void) {
  const tables = {
    balance: client.table("balance", pb.BalanceSchema),
    score: client.table("score", pb.ScoreSchema),
    records: client.table("records", pb.RecordSchema),
    soldiers: client.table("soldiers", pb.SoldierSchema),
    buggies: client.table("buggies", pb.BuggySchema),
    rockets: client.table("rockets", pb.RocketSchema),
    pickups: client.table("pickups", pb.PickupSchema),
    markers: client.table("markers", pb.MarkerSchema),
  };
  client.predictStep(pb.InputSchema, (s, input) => {
    const balance = tables.balance.first();
    if (balance && step(walls, balance, s, input) && !s.replay) shot();
  });
  return tables;
}
