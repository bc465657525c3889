import { useCallback, useRef, useState } from "preact/hooks";
import type { ApiError } from "../../api/http";
import { followLog, type Log } from "../../api/logs";
import { useTask } from "../../lib/async";

/** Characters. A task that floods its output must not fill the browser. */
const MOST_KEPT = 400_000;
const PAINT_INTERVAL = 100;

export interface LogText {
  text: string;
  state: "connecting" | "live" | "ended";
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
  const liveness = useRef(isLive);
  liveness.current = isLive;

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
      () => liveness.current,
      {
        onText: (text) => update({ text: latestOf(log.text + text) }),
        onContact: (error) => update({ error, state: error ? "connecting" : "live" }),
      },
      scope,
    );
    update({ state: "ended" });
  };
  useTask(useCallback(follow, [allocation, task, stream]));
  return shown;
}
