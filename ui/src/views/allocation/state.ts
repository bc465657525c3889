// What an allocation's record means.
import type { Allocation, AllocationStub, GroupSpec, TaskEvent, TaskSpec } from "../../api/types";

export function hasEnded(allocation: AllocationStub): boolean {
  return allocation.Outcome !== "";
}

export function stateOf(allocation: AllocationStub): string {
  const { Outcome, ClientStatus, Stop } = allocation;
  if (Outcome) return Outcome === "interrupted" ? "stopped" : Outcome;
  if (ClientStatus === "unknown") return ClientStatus;
  if (Stop) return "stopping";
  const isBetweenRuns = Object.values(allocation.TaskStates ?? {}).some(
    (task) => task.State === "pending" && task.Restarts > 0,
  );
  if (isBetweenRuns) return "restarting";
  return ClientStatus === "pending" ? "starting" : ClientStatus;
}

export function groupOf({ Job, TaskGroup }: Allocation): GroupSpec | undefined {
  return Job.TaskGroups.find((group) => group.Name === TaskGroup);
}

export function tasksOf(allocation: Allocation): TaskSpec[] {
  return groupOf(allocation)?.Tasks ?? [];
}

export function hasChecks(allocation: Allocation): boolean {
  const services = [groupOf(allocation), ...tasksOf(allocation)].flatMap(
    (owner) => owner?.Services ?? [],
  );
  return services.some(({ Checks }) => Checks.length > 0);
}

export function runningTasksOf({ TaskStates }: AllocationStub): string[] {
  return Object.entries(TaskStates ?? {})
    .filter(([, task]) => task.State === "running")
    .map(([name]) => name);
}

/** A task that was told to stop has not failed, whatever its exit code. */
export function isFailure(event: TaskEvent, index: number, events: TaskEvent[]): boolean {
  if (event.Type !== "Terminated") return event.FailsTask || /fail/i.test(event.Type);
  const run = events.slice(0, index).findLast(({ Type }) => /^(Killing|Started)$/.test(Type));
  return run?.Type !== "Killing" && (event.ExitCode !== 0 || event.Signal !== 0);
}

export interface Mishap {
  task: string;
  event: TaskEvent;
}

/** The latest thing that went wrong, by its cause rather than by the giving up that followed. */
export function latestMishap({ TaskStates }: AllocationStub): Mishap | undefined {
  const mishaps = Object.entries(TaskStates ?? {}).flatMap(([task, { Events }]) => {
    const failures = Events.filter(isFailure);
    const event = failures.findLast(({ Type }) => Type !== "Not Restarting") ?? failures.at(-1);
    return event ? [{ task, event }] : [];
  });
  return mishaps.sort((a, b) => a.event.Time - b.event.Time).at(-1);
}
