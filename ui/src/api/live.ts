// Keeps a view current over one connection. The view watches one route with a blocking query, and
// each answer to that is a beat, on which all else that it shows is read again.
import { useCallback, useState } from "preact/hooks";
import { backOff, interruptible, pause, useTask } from "../lib/async";
import { now } from "../lib/clock";
import { Store } from "../lib/store";
import { ApiError, request, withQuery } from "./http";
import { wholePage } from "./pages";
import { POLL_INTERVAL, turn, whenVisible } from "./turns";

export interface Reading<T> {
  /** Outlasts an error that is transient. */
  data?: T;
  error?: ApiError;
  nextToken?: string;
  /** The data is that of the URL before, and the present one has yet to answer. */
  isStale?: boolean;
}

interface Answer {
  text?: string;
  error?: ApiError;
  nextToken?: string;
  index?: string;
  /** Milliseconds. */
  took: number;
}

type Reader = (url: string, publish: (answer: Answer) => void, scope: AbortSignal) => Promise<void>;

const LONGEST_WAIT = 30_000;
const PATIENCE = 15_000;
const LEAST_REST = 1000;
/** A route that is slow to answer gets this many times as long off. */
const REST_PER_WORK = 4;

const beats = new Store(0);
const refreshes = new Store(0);

/** Set while the watched route is out of reach. */
export const outage = new Store<{ since: number; message: string } | null>(null);

/** Reads everything again at once, as after a change that the user has made. */
export function refresh(): void {
  refreshes.set(refreshes.value + 1);
}

async function ask(url: string, scope: AbortSignal, index?: string): Promise<Answer> {
  const began = performance.now();
  const wait = index ? LONGEST_WAIT : 0;
  try {
    const signal = AbortSignal.any([scope, AbortSignal.timeout(wait + PATIENCE)]);
    const asked = index ? withQuery(url, { index, wait: `${wait}ms` }) : url;
    const response = await request(asked, { signal });
    return {
      ...(await wholePage(response, signal)),
      index: response.headers.get("X-Nomad-Index") ?? undefined,
      took: performance.now() - began,
    };
  } catch (cause) {
    const error = ApiError.from(cause);
    return { error, index: error.isTransient ? undefined : error.index, took: 0 };
  }
}

function noteOutage({ error }: Answer): void {
  const since = outage.value?.since ?? now();
  outage.set(error?.isTransient ? { since, message: error.message } : null);
}

const watch: Reader = async (url, publish, scope) => {
  scope.addEventListener("abort", () => outage.set(null));
  let index: string | undefined;
  let last: Answer | undefined;
  let work = 0;
  let failures = 0;
  while (await whenVisible(scope)) {
    const seen = turn.value === "hold" ? index : undefined;
    const answer = await interruptible(scope, seen ? [turn, refreshes] : [], (signal) =>
      ask(url, signal, seen),
    );
    index = undefined;
    if (!answer) continue;
    publish(answer);
    noteOutage(answer);
    if (last) beats.set(beats.value + 1);
    // The token may have lapsed, or lost a right.
    if (answer.error?.status === 403 && last?.error?.status !== 403) refresh();
    last = answer;
    if (!seen) work = answer.took;
    failures = answer.error?.isTransient ? failures + 1 : 0;
    const canBlock = Number(answer.index) > 0;
    let rest = Math.max(turn.value === "hold" ? LEAST_REST : POLL_INTERVAL, work * REST_PER_WORK);
    if (!canBlock) rest = failures > 0 ? backOff(failures) : LONGEST_WAIT;
    if ((await pause(rest, scope, [refreshes])) && canBlock) index = answer.index;
  }
};

function follower(leastRest: number): Reader {
  return async (url, publish, scope) => {
    let failures = 0;
    while (await whenVisible(scope)) {
      const [beat, refreshed] = [beats.value, refreshes.value];
      const answer = await interruptible(scope, [], (signal) => ask(url, signal));
      if (!answer) return;
      publish(answer);
      failures = answer.error?.isTransient ? failures + 1 : 0;
      if (refreshed !== refreshes.value) continue;
      const rest = failures ? backOff(failures) : Math.max(leastRest, answer.took * REST_PER_WORK);
      const hasRested = await pause(rest, scope, [refreshes]);
      if (hasRested && !failures && beat === beats.value)
        await pause(Infinity, scope, [beats, refreshes]);
    }
  };
}

function poller(interval: number): Reader {
  return async (url, publish, scope) => {
    while (await whenVisible(scope)) {
      const answer = await interruptible(scope, [], (signal) => ask(url, signal));
      if (answer) publish(answer);
      await pause(answer?.error ? Math.max(interval, 8000) : interval, scope, [refreshes]);
    }
  };
}

const READERS = {
  /** Holds a blocking query. A view has one of these. */
  watch,
  /** Reads on each beat. */
  follow: follower(0),
  /** The same, for what seldom changes. */
  seldom: follower(LONGEST_WAIT),
  /** For measurements, which change without a write. */
  sample: poller(2000),
  /** Reads again only on a refresh. */
  once: poller(Infinity),
};

export type Pace = keyof typeof READERS;

function parse(text: string): Reading<unknown> {
  try {
    return { data: JSON.parse(text) };
  } catch {
    return { error: new ApiError(502, "The answer is not JSON. Is there a proxy in the way?") };
  }
}

/** Reads a route, and keeps the result current. A null URL reads nothing. */
export function useApi<T>(url: string | null, pace: Pace = "follow"): Reading<T> {
  const [state, setState] = useState<Reading<unknown> & { url?: string; text?: string }>({});
  useTask(
    useCallback(
      async (scope) => {
        if (url === null) return;
        const publish = ({ text, error, nextToken }: Answer) =>
          setState((old) => {
            const isSameUrl = old.url === url;
            if (text === undefined)
              return isSameUrl && error?.isTransient ? { ...old, error } : { url, error };
            const isSame = isSameUrl && old.text === text && old.nextToken === nextToken;
            return isSame && !old.error ? old : { url, text, nextToken, ...parse(text) };
          });
        await READERS[pace](url, publish, scope);
      },
      [url, pace],
    ),
  );
  if (url === null) return {};
  return (state.url === url ? state : { data: state.data, isStale: true }) as Reading<T>;
}
