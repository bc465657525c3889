import { useCallback, useEffect, useState } from "preact/hooks";
import type { ApiError } from "../../api/http";
import { followLog, type Log, type LogState } from "../../api/logs";
import { useTask } from "../../lib/async";
import { Store } from "../../lib/store";

/** Characters. A task that floods its output must not fill the browser. */
const MOST_KEPT = 400_000;
const PAINT_INTERVAL = 100;

export interface LogText {
  text: string;
  state: LogState;
  error?: ApiError;
}

function latestOf(text: string): string {
  if (text.length <= MOST_KEPT) return text;
  const cut = text.length - MOST_KEPT;
  const lineStart = text.indexOf("\n", cut) + 1;
  return text.slice(lineStart > 0 && lineStart < text.length ? lineStart : cut);
}

/** The end of a log, as it grows. */
export function useLog({ allocation, task, stream }: Log, isLive: boolean): LogText {
  const [shown, setShown] = useState<LogText>({ text: "", state: "connecting" });
  const [liveness] = useState(() => new Store(isLive));
  useEffect(() => liveness.set(isLive), [liveness, isLive]);

  const follow = async (scope: AbortSignal) => {
    let log: LogText = { text: "", state: "connecting" };
    let timer: number | undefined;
    const update = (change: Partial<LogText>) => {
      log = { ...log, ...change };
      timer ??= setTimeout(() => {
        timer = undefined;
        if (!scope.aborted) setShown(log);
      }, PAINT_INTERVAL);
    };
    setShown(log);
    await followLog(
      { allocation, task, stream },
      liveness,
      {
        onText: (text) => update({ text: latestOf(log.text + text) }),
        onState: (state, error) => update({ state, error }),
      },
      scope,
    );
  };
  useTask(useCallback(follow, [allocation, task, stream, liveness]));
  return shown;
}
