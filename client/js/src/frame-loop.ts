const period = 1000 / 60;
/** A page that is never idle waits this long for its other tasks or, since more pile up in a longer frame, twice that frame. */
const minPatience = 50;

/** Asks for one call of `step` with a frame's time, and returns what cancels it. */
type Pacer = (step: (time: number) => void) => () => void;

/**
 * Calls `frame` with the time of each animation frame or, where there are none, 60 times a second.
 * It stops and settles when `until` does, or rejects when `frame` throws.
 */
export function eachFrame<T>(until: Promise<T>, frame: (time: number) => void): Promise<T> {
  const request = typeof requestAnimationFrame === "function" ? byDisplay() : byTimer();
  let cancel: () => void;

  const failed = new Promise<never>((_, reject) => {
    cancel = request(function step(time) {
      try {
        frame(time);
        cancel = request(step);
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
      }
    });
  });
  return Promise.race([until, failed]).finally(() => cancel());
}

function byTimer(): Pacer {
  let due = performance.now();
  return (step) => {
    const now = performance.now();
    due = Math.max(due + period, now);
    const timer = setTimeout(() => step(performance.now()), due - now);
    return () => clearTimeout(timer);
  };
}

/**
 * While frames run back to back, Chromium puts off the tasks that hand over what has arrived, and it
 * goes stale. So after a late frame, the next is asked for only once the waiting tasks have run. A frame is late
 * if it took longer than a period or, as on a fast display, if there was no idle moment before it.
 */
function byDisplay(): Pacer {
  let asked = Infinity;
  let began = Infinity;
  let rested = true;
  let stopWaiting: (() => void) | undefined;
  return (step) => {
    let id = 0;
    const ask = () => {
      asked = performance.now();
      id = requestAnimationFrame((time) => {
        began = performance.now();
        step(time);
      });
    };
    const late = !rested || performance.now() - began > period;
    const patience = Math.max(minPatience, 2 * (performance.now() - asked));
    if (!late) ask();
    rested = false;
    stopWaiting?.();
    stopWaiting = whenIdle(patience, () => {
      rested = true;
      if (late) ask();
    });
    return () => {
      stopWaiting?.();
      cancelAnimationFrame(id);
    };
  };
}

/** Calls back from a task that queues behind the others, or when the patience runs out. It returns what cancels that. */
function whenIdle(patience: number, callback: () => void): () => void {
  const { scheduler } = globalThis as { scheduler?: { postTask?(task: () => void, options: { priority: string }): Promise<void> } };
  let waiting = true;
  const cancel = () => {
    waiting = false;
    clearTimeout(timer);
  };
  const run = () => {
    if (waiting) callback();
    cancel();
  };
  const timer = setTimeout(run, scheduler?.postTask?.(run, { priority: "background" }) ? patience : 0);
  return cancel;
}
