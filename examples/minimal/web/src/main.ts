import { connect } from "@tactus/client";
import { draw, showError } from "./draw.js";
import { CoinSchema, DotSchema, MoveSchema } from "./gen/game/v1/game_pb.js";

const held: Record<string, boolean> = {};
onkeydown = onkeyup = (event) => void (held[event.key] = event.type === "keydown");
const axis = (less: string, more: string) => (held[more] ? 1 : 0) - (held[less] ? 1 : 0);

async function play() {
  const client = await connect();
  const dots = client.table("dots", DotSchema);
  const coin = client.table("coin", CoinSchema);
  client.sampleInputs(MoveSchema, () => ({ dx: axis("ArrowLeft", "ArrowRight"), dy: axis("ArrowUp", "ArrowDown") }));
  // The same step as in game.go, so that your own dot need not wait for the server.
  dots.predict(MoveSchema, (dot, move) => {
    dot.x = Math.min(Math.max(dot.x + 4 * move.dx, -300), 300);
    dot.y = Math.min(Math.max(dot.y + 4 * move.dy, -300), 300);
  });
  await client.join("race");
  return client.run(() => draw(dots.allSmooth(), dots.myId, coin.first()));
}

// Either way, there is a reason to show: why the session ended, or why it never began.
play().then(showError, showError);
