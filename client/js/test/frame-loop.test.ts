import { expect, test, vi } from "vitest";
import { eachFrame } from "../src/frame-loop.js";
import { defer } from "../src/promises.js";
import { useVirtualTime } from "./fake-server.js";

useVirtualTime();

/** Starts a loop on a display whose frames, and a scheduler whose idle moments, the test hands out. */
function loop() {
  const [frames, tasks] = [[] as FrameRequestCallback[], [] as (() => void)[]];
  vi.stubGlobal("requestAnimationFrame", (step: FrameRequestCallback) => frames.push(step));
  vi.stubGlobal("cancelAnimationFrame", () => frames.pop());
  vi.stubGlobal("scheduler", { postTask: (task: () => void) => Promise.resolve(tasks.push(task)) });
  let work = 0;
  const end = defer();
  const ended = eachFrame(end.promise, () => vi.advanceTimersByTime(work));
  return {
    frames,
    idle: () => tasks.splice(0).forEach((task) => task()),
    stop: () => (end.resolve(undefined), ended),
    /** Returns whether the next frame was asked for at once. */
    draw(milliseconds: number): boolean {
      work = milliseconds;
      frames.shift()?.(performance.now());
      return frames.length > 0;
    },
  };
}

test("the next frame waits for the page's other tasks only after a long frame, or one with no rest before it", () => {
  const page = loop();
  const rested = (work: number) => (page.idle(), page.draw(work));
  expect([rested(5), rested(16), rested(20), rested(5), page.draw(5), rested(5)]).toEqual([true, true, false, true, false, true]);
});

test.for([
  [20, 50],
  [300, 600],
] as const)("a page that is never idle gets one frame, after a frame of %i ms, %i ms later", ([work, wait]) => {
  const page = loop();
  page.draw(work);
  vi.advanceTimersByTime(wait - 1);
  expect(page.frames).toHaveLength(0);
  vi.advanceTimersByTime(1);
  expect(page.frames).toHaveLength(1);
  page.idle();
  expect(page.frames).toHaveLength(1);
});

test("a loop that ends while it waits asks for no more frames", async () => {
  const page = loop();
  page.draw(20);
  await page.stop();
  page.idle();
  expect([page.frames, vi.getTimerCount()]).toEqual([[], 0]);
});
