import type { AllocationStub, TaskEvent, TaskState } from "../../api/types";
import type { Tone } from "../../components/Badge";
import { Events, type Happening } from "../../components/Events";
import { Card } from "../../components/Layout";
import { LogsLink } from "../../components/Reasons";
import { Empty } from "../../components/States";
import { useNow } from "../../lib/clock";
import { duration, millis, timeOfDay } from "../../lib/format";
import { hasEnded, isFailure } from "./state";

type Phase = "waiting" | "running" | "stopping" | "backing off";

interface Span {
  phase: Phase;
  from: number;
  to: number;
  hasFailed: boolean;
}

const PHASE_AFTER = new Map<string, Phase | null>([
  ["Received", "waiting"],
  ["Started", "running"],
  ["Waiting for shutdown delay", "stopping"],
  ["Killing", "stopping"],
  ["Restarting", "backing off"],
  ["Terminated", null],
  ["Not Restarting", null],
  ["Killed", null],
]);

const TONES: Record<Phase, Tone> = {
  waiting: "calm",
  running: "good",
  stopping: "warn",
  "backing off": "bad",
};

/** Events' times can run backwards, as when a node's clock is set. The list's order is right. */
function inOrder({ Events: events }: TaskState): TaskEvent[] {
  let latest = 0;
  return events.map((event) => {
    latest = Math.max(latest, event.Time);
    return { ...event, Time: latest };
  });
}

function spansOf(state: TaskState, end: number): Span[] {
  const events = inOrder(state);
  const spans: Span[] = [];
  let open: Span | undefined;
  for (const [index, event] of events.entries()) {
    const phase = PHASE_AFTER.get(event.Type);
    const time = millis(event.Time);
    if (open) open.to = time;
    if (open && isFailure(event, index, events)) open.hasFailed = true;
    if (phase === undefined || phase === open?.phase) continue;
    open = phase ? { phase, from: time, to: time, hasFailed: false } : undefined;
    if (open) spans.push(open);
  }
  if (open && state.State !== "dead") open.to = Math.max(end, open.to);
  return spans;
}

/**
 * Places instants from 0 to 100. Each gap gets the logarithm of its length, so that a stop of five
 * seconds can be seen beside a run of five days.
 */
function scaleOf(instants: number[]): (instant: number) => number {
  const ordered = [...new Set(instants)].sort((a, b) => a - b);
  const places = new Map<number, number>();
  let length = 0;
  for (const [index, instant] of ordered.entries()) {
    length += Math.log1p((instant - (ordered[index - 1] ?? instant)) / 200);
    places.set(instant, length);
  }
  return (instant) => (100 * (places.get(instant) ?? 0)) / (length || 1);
}

function Lanes({ allocation }: { allocation: AllocationStub }) {
  const isOver = hasEnded(allocation);
  const present = useNow(isOver ? null : 1000);
  const end = isOver ? millis(allocation.ModifyTime) : present;
  const lanes = Object.entries(allocation.TaskStates ?? {}).map(([task, state]) => ({
    task,
    spans: spansOf(state, end),
  }));
  const instants = lanes.flatMap(({ spans }) => spans.flatMap(({ from, to }) => [from, to]));
  if (instants.length === 0) return null;
  const place = scaleOf(instants);
  return (
    <div class="lanes">
      {lanes.map(({ task, spans }) => (
        <div key={task} class="lane">
          <b>{task}</b>
          <ol aria-label={`Phases of ${task}`}>
            {spans.map(({ phase, from, to, hasFailed }, index) => (
              <li
                key={index}
                class={`${TONES[phase]} ${hasFailed ? "ends-badly" : ""}`}
                style={{ left: `${place(from)}%`, width: `${place(to) - place(from)}%` }}
                title={`${phase} for ${duration(to - from)}, from ${timeOfDay(from)}`}
              >
                <span>
                  {phase} {duration(to - from)}
                </span>
              </li>
            ))}
          </ol>
        </div>
      ))}
      <div class="lane-axis">
        <span>{timeOfDay(Math.min(...instants))}</span>
        <span>long phases are shortened</span>
        <span>{isOver ? timeOfDay(Math.max(...instants)) : "now"}</span>
      </div>
    </div>
  );
}

function toneOf(event: TaskEvent): Tone {
  const phase = PHASE_AFTER.get(event.Type);
  return phase === "backing off" ? "warn" : TONES[phase ?? "waiting"];
}

export function Timeline({ allocation }: { allocation: AllocationStub }) {
  const tasks = Object.entries(allocation.TaskStates ?? {});
  const events = tasks.flatMap(([task, state]) =>
    inOrder(state).map((event, index, all): Happening => {
      const hasFailed = isFailure(event, index, all);
      return {
        at: event.Time,
        tone: hasFailed ? "bad" : toneOf(event),
        title: tasks.length > 1 ? `${task} · ${event.Type}` : event.Type,
        message: event.DisplayMessage,
        action: hasFailed && (
          <LogsLink allocation={allocation.ID} namespace={allocation.Namespace} task={task} />
        ),
      };
    }),
  );
  return (
    <Card title="Timeline">
      {events.length === 0 && <Empty title="Its node has reported nothing yet" />}
      <Lanes allocation={allocation} />
      <Events events={events} />
    </Card>
  );
}
