import { useEffect, useState } from "preact/hooks";

/** A Date header has whole seconds and takes time to arrive, so less than this means nothing. */
const SKEW_IGNORED = 3000;
let skew = 0;

/** Deadlines are on the cluster's clock, which the browser's need not match. */
export function noteAgentTime(dateHeader: string | null): void {
  const difference = Date.parse(dateHeader ?? "") + 500 - Date.now();
  if (Math.abs(difference - skew) > SKEW_IGNORED)
    skew = Math.abs(difference) > SKEW_IGNORED ? difference : 0;
}

/** The agent's time, in milliseconds. */
export function now(): number {
  return Date.now() + skew;
}

/** Renders again every `interval` milliseconds, or never for null. */
export function useNow(interval: number | null = 1000): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    if (interval === null) return undefined;
    const timer = setInterval(() => setTick((tick) => tick + 1), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return now();
}
