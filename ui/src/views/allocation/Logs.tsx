import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { hasOutput, type Log, type Stream } from "../../api/logs";
import { useAnswer } from "../../api/question";
import { useRights } from "../../api/rights";
import type { Allocation } from "../../api/types";
import { links } from "../../app/links";
import { useParameter } from "../../app/location";
import { Badge } from "../../components/Badge";
import { Checkbox, FilterField, Select } from "../../components/Fields";
import { Empty, Failure, Loading, Note } from "../../components/States";
import { classes } from "../../lib/format";
import { printable } from "../../lib/text";
import { hasEnded, latestMishap, tasksOf } from "./state";
import { useLog } from "./useLog";

const STREAMS: Stream[] = ["stdout", "stderr"];

function linesWith(text: string, wanted: string): string {
  if (!wanted) return text;
  const needle = wanted.toLowerCase();
  return text
    .split("\n")
    .filter((line) => line.toLowerCase().includes(needle))
    .join("\n");
}

/** Stays at the end as text comes, until the reader scrolls away. It then holds still. */
function Scroller({ text, wraps }: { text: string; wraps: boolean }) {
  const ref = useRef<HTMLPreElement>(null);
  const [held, setHeld] = useState<string | null>(null);
  useLayoutEffect(() => {
    if (held === null) ref.current?.scrollTo({ top: ref.current.scrollHeight });
  }, [text, held, wraps]);
  const onScroll = ({ currentTarget: box }: { currentTarget: HTMLElement }) => {
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
    setHeld(isAtEnd ? null : (held ?? text));
  };
  return (
    <>
      <pre
        ref={ref}
        class={classes(wraps && "wraps")}
        role="log"
        aria-label="Log"
        aria-live="off"
        tabIndex={0}
        onScroll={onScroll}
      >
        {held ?? text}
      </pre>
      {held !== null && (
        <button class="primary to-end" onClick={() => setHeld(null)}>
          Jump to the end
        </button>
      )}
    </>
  );
}

interface OutputProps {
  log: Log;
  isLive: boolean;
  filter: string;
  wraps: boolean;
}

function Output({ log, isLive, filter, wraps }: OutputProps) {
  const { text, state, error } = useLog(log, isLive);
  const shown = useMemo(() => linesWith(printable(text), filter), [text, filter]);
  if (error && !text) return <Failure error={error} />;
  const isEmpty = !shown && state !== "connecting";
  return (
    <>
      {error && <Note tone="warn">The log is out of reach: {error.message}</Note>}
      <div class="console">
        <header>
          <span>
            {log.task} · {log.stream}
          </span>
          <Badge state={state} tone={state === "live" ? "good" : "calm"} />
        </header>
        {shown && <Scroller key={filter} text={shown} wraps={wraps} />}
        {isEmpty && <Empty title={text ? "No line has that text" : `Nothing on ${log.stream}`} />}
        {!shown && !isEmpty && <Loading />}
      </div>
    </>
  );
}

/** Unless one is chosen: the likelier stream, or the other if only that has any output. */
function useStream(allocation: string, task: string, likelier: Stream) {
  const [chosen, choose] = useParameter("stream");
  const asked = STREAMS.find((stream) => stream === chosen);
  const guess = useCallback(
    async (signal: AbortSignal) => {
      const other = likelier === "stdout" ? "stderr" : "stdout";
      const has = (stream: Stream) => hasOutput({ allocation, task, stream }, signal);
      return !(await has(likelier)) && (await has(other)) ? other : likelier;
    },
    [allocation, task, likelier],
  );
  const { data, error } = useAnswer(asked ? null : guess);
  return [asked ?? (error ? likelier : data), choose] as const;
}

export function Logs({ allocation }: { allocation: Allocation }) {
  const [asked, setTask] = useParameter("task");
  const mayReadFiles = useRights().may("read-fs", allocation.Namespace);
  const [filter, setFilter] = useState("");
  const [wraps, setWraps] = useState(true);
  // A later failure must not change what is being read.
  const [failing] = useState(() => latestMishap(allocation)?.task);
  const tasks = tasksOf(allocation);
  const names = tasks.map(({ Name }) => Name);
  const main = tasks.find(({ Lifecycle }) => !Lifecycle?.Hook)?.Name ?? names[0] ?? "";
  const task = names.includes(asked) ? asked : (failing ?? main);
  const [stream, setStream] = useStream(
    allocation.ID,
    task,
    task === failing ? "stderr" : "stdout",
  );
  return (
    <>
      <div class="toolbar">
        {names.length > 1 && (
          <Select label="Task" value={task} onChange={setTask} options={names} />
        )}
        <div class="segments" role="group" aria-label="Stream">
          {STREAMS.map((each) => (
            <button key={each} aria-pressed={each === stream} onClick={() => setStream(each)}>
              {each}
            </button>
          ))}
        </div>
        <FilterField label="Filter lines" value={filter} onChange={setFilter} />
        <Checkbox label="Wrap" value={wraps} onChange={setWraps} />
        {mayReadFiles && (
          <a class="last" href={links.allocation(allocation.ID, "fs", { path: "alloc/logs" })}>
            Whole log files
          </a>
        )}
      </div>
      {stream ? (
        <Output
          key={`${task} ${stream}`}
          log={{ allocation: allocation.ID, task, stream }}
          isLive={!hasEnded(allocation) && allocation.TaskStates?.[task]?.State !== "dead"}
          filter={filter}
          wraps={wraps}
        />
      ) : (
        <Loading />
      )}
    </>
  );
}
