import type { ComponentChildren } from "preact";
import type { AllocationStub, TaskEvent, TaskState } from "../../api/types";
import { useNow } from "../../lib/clock";
import { duration, millis, timeLeft } from "../../lib/format";
import { hasEnded } from "./state";

const LIMITS = new Map([
  ["kill_timeout", "its own"],
  ["max_kill_timeout", "its node's"],
  ["deadline", "its node's drain"],
  ["now", "the order to stop"],
]);

/** The signal that the task's present run has had, if any. A hurried stop gives a new one. */
function signalOf({ State, Events }: TaskState): TaskEvent | undefined {
  const latest = Events.findLast(({ Type }) => /^(Killing|Terminated|Started)$/.test(Type));
  return State === "running" && latest?.Type === "Killing" ? latest : undefined;
}

interface ClockProps {
  from: number;
  to: number;
  headline: (isDue: boolean) => ComponentChildren;
  children: ComponentChildren;
}

function Clock({ from, to, headline, children }: ClockProps) {
  const left = to - useNow(250);
  const share = Math.min(Math.max(left / Math.max(to - from, 1), 0), 1);
  return (
    <div class="clock">
      <span role="timer">{timeLeft(left)}</span>
      <div>
        <strong>{headline(left <= 0)}</strong>
        <p>{children}</p>
      </div>
      <div class="bar" aria-hidden="true">
        <span class="warn" style={{ width: `${share * 100}%` }} />
      </div>
    </div>
  );
}

function TaskClock({ task, signal }: { task: string; signal: TaskEvent }) {
  const limit = signal.Details.limited_by ?? "kill_timeout";
  return (
    <Clock
      from={millis(signal.Time)}
      to={millis(signal.Time + signal.KillTimeout)}
      headline={(isDue) => (isDue ? `${task} is being killed` : `until ${task} is killed`)}
    >
      It has been signalled. Its grace of {duration(millis(signal.KillTimeout))} was set by{" "}
      {LIMITS.get(limit)} <code>{limit}</code>.
    </Clock>
  );
}

/** While tasks are being stopped or restarted: how long each has, and which limit says so. */
export function Countdown({ allocation }: { allocation: AllocationStub }) {
  const { Stop, TaskStates } = allocation;
  const signalled = Object.entries(TaskStates ?? {}).flatMap(([task, state]) => {
    const signal = signalOf(state);
    return signal ? [{ task, signal }] : [];
  });
  if (hasEnded(allocation) || (!Stop && signalled.length === 0)) return null;
  return (
    <section class="countdown warn" aria-label="Countdown">
      {signalled.map(({ task, signal }) => (
        <TaskClock key={task} task={task} signal={signal} />
      ))}
      {Stop && signalled.length === 0 && (
        <Clock
          from={millis(Stop.Since)}
          to={millis(Stop.Deadline)}
          headline={(isDue) => (isDue ? "Waiting for its last exit" : "until it must have stopped")}
        >
          No task is in its grace now. This is the server's estimate: each{" "}
          <code>shutdown_delay</code> and grace in turn, without poststop tasks.
        </Clock>
      )}
    </section>
  );
}
