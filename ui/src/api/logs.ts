import { backOff, interruptible, pause } from "../lib/async";
import type { Store } from "../lib/store";
import { fromBase64 } from "../lib/text";
import { ApiError, endpoint, request, withQuery } from "./http";
import { POLL_INTERVAL, turn, whenVisible } from "./turns";
import type { FileFrame } from "./types";

export type Stream = "stdout" | "stderr";

export type LogState = "connecting" | "live" | "ended";

export interface Log {
  allocation: string;
  task: string;
  stream: Stream;
}

/** A heartbeat is an empty frame. */
type Frame = Partial<FileFrame>;

interface Listener {
  onText(text: string): void;
  onState(state: LogState, error?: ApiError): void;
}

/** How far before its end a log is first read. */
const BACKLOG_BYTES = 256 * 1024;

function logUrl({ allocation, task, stream }: Log): string {
  return endpoint(["client", "fs", "logs", allocation], { task, type: stream });
}

export async function hasOutput(log: Log, signal: AbortSignal): Promise<boolean> {
  const url = withQuery(logUrl(log), { plain: true, origin: "end", offset: 1 });
  return (await (await request(url, { signal })).text()) !== "";
}

/** Frames follow one another with nothing between. Only a task's name could put a brace in one. */
const FRAME = /\{(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^"}])*\}/gy;

async function* framesIn(response: Response): AsyncGenerator<Frame> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    pending += part.value;
    for (const text of pending.match(FRAME) ?? []) {
      pending = pending.slice(text.length);
      yield JSON.parse(text) as Frame;
    }
  }
}

/**
 * Reads a log's end, and then all that is added while its task lives. After a break it goes on
 * from where it was, so that no line is lost or repeated.
 */
export async function followLog(
  log: Log,
  isLive: Store<boolean>,
  listener: Listener,
  scope: AbortSignal,
): Promise<void> {
  const decoder = new TextDecoder();
  let position: Record<string, string | number> = { origin: "end", offset: BACKLOG_BYTES };
  let failures = 0;

  const read = async (signal: AbortSignal) => {
    const follow = turn.value === "hold";
    const url = withQuery(logUrl(log), { ...position, follow, until_dead: true });
    const response = await request(url, { signal });
    failures = 0;
    if (isLive.value) listener.onState("live");
    for await (const { Data, File, Offset } of framesIn(response)) {
      if (File) position = { file: File.slice(File.lastIndexOf(".") + 1), offset: Offset ?? 0 };
      if (Data) listener.onText(decoder.decode(fromBase64(Data), { stream: true }));
    }
    return true;
  };

  while (await whenVisible(scope)) {
    const wasLive = isLive.value;
    try {
      if (!(await interruptible(scope, [turn], read))) continue;
      if (wasLive !== isLive.value) continue;
      if (!wasLive) listener.onState("ended");
      await pause(wasLive ? POLL_INTERVAL : Infinity, scope, [turn, isLive]);
    } catch (cause) {
      const error = ApiError.from(cause);
      listener.onState("connecting", error);
      // A node that has yet to take the allocation up says 404.
      if (!error.isTransient && !(error.status === 404 && wasLive)) return;
      await pause(backOff(++failures), scope);
    }
  }
}
