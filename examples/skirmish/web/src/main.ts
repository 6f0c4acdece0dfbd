import { connect } from "@tactus/client";
import { GetRankingSchema, PlaySchema, RankingSchema, ScoutSchema, TurnSchema } from "./gen/skirmish/v1/skirmish_pb.js";
import { drawBoard, drawRanking, onPlay, show } from "./page.js";

async function run() {
  const client = await connect({ name: new URLSearchParams(location.search).get("name") ?? "" });
  const scouts = client.table("scouts", ScoutSchema);
  const turns = client.table("turn", TurnSchema);

  onPlay((play) => {
    show("refusal", "");
    client.send(PlaySchema, play);
  });
  client.onRefusal((cause) => show("refusal", cause.reason));
  setInterval(() => {
    // After a failure the old ranking stays on show.
    client.request(GetRankingSchema, RankingSchema, {}).then(drawRanking, console.warn);
  }, 2000);

  await client.join("skirmish");
  return client.run(() => {
    const me = scouts.mine();
    const turn = turns.first();
    if (!me || !turn) return;
    drawBoard(me, [...scouts.all()].map(([, scout]) => scout));
    const seconds = Math.max(0, Math.ceil((Number(turn.ends) - client.worldTime) / 1000));
    const whose = turn.team === me.team ? "Your" : "Their";
    show("status", turn.team ? `${whose} turn: ${seconds} s` : "Waiting for an enemy: open a second tab");
  });
}

const showEnd = (error: unknown) => show("status", error instanceof Error ? error.message : String(error));
run().then(showEnd, showEnd);
