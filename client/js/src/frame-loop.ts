const period = 1000 / 60;

/**
 * Calls `frame` with the time of each animation frame or, where there are none, 60 times a second.
 * It stops and settles when `until` does, or rejects when `frame` throws.
 */
export function eachFrame<T>(until: Promise<T>, frame: (time: number) => void): Promise<T> {
  let due = performance.now();
  let cancel: () => void;

  const failed = new Promise<never>((_, reject) => {
    function step(time: number): void {
      try {
        frame(time);
        request();
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
      }
    }

    function request(): void {
      if (typeof requestAnimationFrame === "function") {
        const id = requestAnimationFrame(step);
        cancel = () => cancelAnimationFrame(id);
      } else {
        const now = performance.now();
        due = Math.max(due + period, now);
        const timer = setTimeout(() => step(performance.now()), due - now);
        cancel = () => clearTimeout(timer);
      }
    }

    request();
  });
  return Promise.race([until, failed]).finally(() => cancel());
}
