import { setTimeout as sleep } from "node:timers/promises";

/** Generous, for a sanitized build on a busy machine. No test that passes waits this long. */
export const PATIENCE = 30_000;

/** Gives the first truthy result of `probe`. */
export async function until(what, probe, patience = PATIENCE) {
  const deadline = Date.now() + patience;
  for (;;) {
    const result = await probe();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await sleep(50);
  }
}
