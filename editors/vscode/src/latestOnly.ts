import { setTimeout as pause } from "node:timers/promises";

import { inBackground } from "./errors";

/** A trigger that runs `work` in the background, never twice at once, and once more after the last call. */
export function latestOnly(work: () => Promise<void>, delayMs = 0): () => void {
  let waiting = false;
  let last: Promise<unknown> = Promise.resolve();
  return () => {
    if (waiting) return;
    waiting = true;
    const run = Promise.allSettled([last, pause(delayMs)]).then(() => {
      waiting = false;
      return work();
    });
    last = run;
    inBackground(run);
  };
}
