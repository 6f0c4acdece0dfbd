import { fromBinary } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { Kind } from "../src/wire/message.js";
import { decodePacket } from "../src/wire/packet.js";
import { FakeServer, joined, play, useVirtualTime } from "./fake-server.js";
import { MoveSchema, NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

/** Joins through a browser that sends a datagram at once, and starts on the next one so many milliseconds later. */
async function joinedSlowly(writeTime: number) {
  const server = new FakeServer();
  const { connection } = server;
  const [send, write] = [connection.sendDatagram.bind(connection), connection.write.bind(connection)];
  const browser = { writeTime: 0, waiting: 0, mostWaiting: 0, datagrams: 0, streamWrites: 0 };
  let free = Promise.resolve();
  connection.sendDatagram = (message) => {
    browser.datagrams++;
    browser.mostWaiting = Math.max(browser.mostWaiting, ++browser.waiting);
    return (free = free.then(async () => {
      void send(message);
      if (browser.writeTime > 0) await new Promise((done) => setTimeout(done, browser.writeTime));
      browser.waiting--;
    }));
  };
  connection.write = (bytes) => {
    browser.streamWrites++;
    write(bytes);
  };
  const { client } = await joined([], server);
  client.update();
  await vi.advanceTimersByTimeAsync(0);
  Object.assign(browser, { writeTime, datagrams: 0, streamWrites: 0 });
  const notes = () =>
    server.messages
      .filter(([kind]) => kind === Kind.unreliablePacket)
      .map((message) => fromBinary(NoteSchema, decodePacket(Kind.unreliablePacket, message.subarray(1)).payload).number);
  return { server, client, browser, notes };
}

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i + 1);

test.for([0, 200])("with a round trip of %i, the newest report replaces those that wait, and no input is lost", async (rtt) => {
  const { server, client, browser } = await joinedSlowly(200);
  client.conditions = { rtt };
  client.sampleInputs(MoveSchema, () => ({ dx: 1 }));
  server.backlog = 1; // which keeps reports off the stream
  let furthestBehind = 0;
  await play(client, 2500, 60, () => (furthestBehind = Math.max(furthestBehind, client.stats().inputs - server.inputs.length)));

  expect(server.inputs.map(({ number }) => number)).toEqual(upTo(server.inputs.length));
  expect(browser.mostWaiting).toBeLessThanOrEqual(rtt ? 8 : 1); // the simulated path holds some
  if (!rtt) expect(furthestBehind).toBeLessThanOrEqual(25); // its own write, and a ping's
});

test("when the browser takes one datagram a frame, each frame's inputs leave in that frame", async () => {
  const { server, client, notes } = await joinedSlowly(49);
  client.sampleInputs(MoveSchema, () => ({ dx: 1 }));
  for (const number of upTo(18)) {
    client.sendUnreliable(NoteSchema, { number });
    client.update();
    await vi.advanceTimersByTimeAsync(0);
    expect(server.inputs).toHaveLength(client.stats().inputs);
    await vi.advanceTimersByTimeAsync(50);
  }
  expect(notes()).toEqual(upTo(18));
});

test("a congested link does not queue its reports on the stream", async () => {
  const { client, browser } = await joinedSlowly(400);
  client.sampleInputs(MoveSchema, () => ({ dx: 1 }));
  await play(client, 900, 60);
  expect(browser).toMatchObject({ datagrams: 3, streamWrites: 3 });
});

test("every snapshot is acknowledged, though more came during a write than one ack covers", async () => {
  const { server, client } = await joinedSlowly(300);
  client.sendUnreliable(NoteSchema);
  for (const tick of upTo(96)) server.snapshot(tick + 1, []);
  await play(client, 2000);

  const acknowledged = (sequence: number) => server.reports.some(({ newest }) => newest >= sequence && newest < sequence + 32);
  expect(upTo(96).filter((sequence) => !acknowledged(sequence))).toEqual([]);
  expect(server.reports.length).toBeLessThan(96 / 16);
});

test("a burst of unreliable packets waits its turn, in order", async () => {
  const { client, notes } = await joinedSlowly(20);
  for (const number of upTo(20)) client.sendUnreliable(NoteSchema, { number });
  await play(client, 500);
  expect(notes()).toEqual(upTo(20));
});

test("an unreliable packet replaces those that have waited for over 100 ms", async () => {
  const { client, notes } = await joinedSlowly(280);
  for (const number of upTo(5)) {
    client.sendUnreliable(NoteSchema, { number });
    await vi.advanceTimersByTimeAsync(60);
  }
  await play(client, 600);
  expect(notes()).toEqual([1, 4, 5]);
});

test("an unreliable packet is dropped when 64 KiB wait ahead of it", async () => {
  const { client, notes } = await joinedSlowly(1);
  for (const number of upTo(200)) client.sendUnreliable(NoteSchema, { number, text: "x".repeat(990) });
  await play(client, 500);
  expect(notes()).toEqual(upTo(1 + 66));
});

test("nothing that waited is sent after the end", async () => {
  const { client, notes } = await joinedSlowly(50);
  for (const number of upTo(3)) client.sendUnreliable(NoteSchema, { number });
  void client.close();
  await vi.advanceTimersByTimeAsync(500);
  expect(notes()).toEqual([1]);
});
