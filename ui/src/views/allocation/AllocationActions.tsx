import { useState } from "preact/hooks";
import { endpoint, put } from "../../api/http";
import { type Premise, premiseAbout } from "../../api/premise";
import { useRights } from "../../api/rights";
import type { Allocation } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { Opener } from "../../components/Dialog";
import { Select } from "../../components/Fields";
import { Note } from "../../components/States";
import { groupOf, hasEnded, runningTasksOf } from "./state";

interface Props {
  allocation: Allocation;
}

/** It has not ended, and has not been told to stop by somebody else. */
function premiseOf(allocation: Allocation): Premise {
  const url = endpoint(["allocation", allocation.ID]);
  return premiseAbout(`The allocation ${allocation.Name}`, url, allocation, (each) => [
    hasEnded(each),
    Boolean(each.Stop),
  ]);
}

const stop = ({ ID }: Allocation, now: boolean) =>
  put(endpoint(["allocation", ID, "stop"], { now }), {});

function RestartDialog({ allocation }: Props) {
  const [task, setTask] = useState("");
  // The choice stays in view even if that task ends.
  const tasks = [...new Set([...runningTasksOf(allocation), task])].filter(Boolean);
  return (
    <Confirm
      title={`Restart ${allocation.Name}?`}
      verb="Restart"
      danger
      done="The restart has begun"
      premise={premiseOf(allocation)}
      action={() =>
        put(endpoint(["client", "allocation", allocation.ID, "restart"]), { TaskName: task })
      }
    >
      <p>
        {task ? `The task ${task}` : "Each task"} is stopped with its usual grace, and started again
        on the same node.
      </p>
      {(tasks.length > 1 || task !== "") && (
        <Select
          label="Task"
          value={task}
          onChange={setTask}
          options={[["", "All that run"], ...tasks]}
        />
      )}
    </Confirm>
  );
}

function SetAtRisk({ allocation }: Props) {
  return (
    <Note tone="warn">
      This can fail or restart the whole job set {allocation.JobSet?.Name}, which stops all its
      members. A set that has failed never runs again.
    </Note>
  );
}

function StopDialog({ allocation }: Props) {
  // Only a Kubernetes Job counts a stop as a failure. A set's job in HCL just replaces the member.
  const isPod = Boolean(groupOf(allocation)?.Pod);
  return (
    <Confirm
      title={`Stop ${allocation.Name}?`}
      verb="Stop allocation"
      danger
      done="The allocation has been told to stop"
      premise={premiseOf(allocation)}
      action={() => stop(allocation, false)}
    >
      <p>
        Its tasks get their usual grace.{" "}
        {isPod
          ? "It counts as a failed pod, so its job's policy decides whether it is replaced."
          : "If its job still needs it, another takes its place."}
      </p>
      {isPod && <SetAtRisk allocation={allocation} />}
    </Confirm>
  );
}

function KillDialog({ allocation }: Props) {
  const hasRules = Boolean(groupOf(allocation)?.Pod?.FailureRules.length);
  return (
    <Confirm
      title={`Kill ${allocation.Name} now?`}
      verb="Kill now"
      danger
      done="Its tasks are being killed"
      premise={premiseOf(allocation)}
      action={() => stop(allocation, true)}
    >
      <p>Its tasks lose the rest of their grace and get SIGKILL. No poststop task runs.</p>
      {hasRules && (
        <>
          <p>Its job's podFailurePolicy then sees the exit code 137.</p>
          <SetAtRisk allocation={allocation} />
        </>
      )}
    </Confirm>
  );
}

export function AllocationActions({ allocation }: Props) {
  if (!useRights().may("alloc-lifecycle", allocation.Namespace) || hasEnded(allocation))
    return null;
  if (allocation.Stop) {
    return (
      <Opener label="Kill now" class="danger">
        <KillDialog allocation={allocation} />
      </Opener>
    );
  }
  return (
    <>
      {runningTasksOf(allocation).length > 0 && (
        <Opener label="Restart">
          <RestartDialog allocation={allocation} />
        </Opener>
      )}
      <Opener label="Stop" class="danger">
        <StopDialog allocation={allocation} />
      </Opener>
    </>
  );
}
