import { useEffect } from "preact/hooks";
import type { Observable } from "./store";

/** Runs `work` until `scope` ends or a source changes. Gives undefined if it was cut short. */
export async function interruptible<T>(
  scope: AbortSignal,
  sources: Observable[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  if (scope.aborted) return undefined;
  const controller = new AbortController();
  const abort = () => controller.abort();
  const subscriptions = sources.map((source) => source.subscribe(abort));
  scope.addEventListener("abort", abort);
  try {
    const result = await work(controller.signal);
    return controller.signal.aborted ? undefined : result;
  } catch (error) {
    if (controller.signal.aborted) return undefined;
    throw error;
  } finally {
    scope.removeEventListener("abort", abort);
    for (const unsubscribe of subscriptions) unsubscribe();
  }
}

/** Waits for that long, which may be Infinity. Gives false if it was cut short. */
export async function pause(
  milliseconds: number,
  scope: AbortSignal,
  sources: Observable[] = [],
): Promise<boolean> {
  const wait = (signal: AbortSignal) =>
    new Promise<boolean>((resolve) => {
      const timer = milliseconds < Infinity ? setTimeout(resolve, milliseconds, true) : undefined;
      signal.addEventListener("abort", () => {
        clearTimeout(timer);
        resolve(false);
      });
    });
  return (await interruptible(scope, sources, wait)) ?? false;
}

/** Milliseconds to wait after so many failures in a row. */
export function backOff(failures: number): number {
  return Math.min(500 * 2 ** failures, 8000);
}

/** Runs a memoised task for as long as the component is mounted and the task stays the same. */
export function useTask(task: (scope: AbortSignal) => Promise<void>): void {
  useEffect(() => {
    const controller = new AbortController();
    void task(controller.signal);
    return () => controller.abort();
  }, [task]);
}
