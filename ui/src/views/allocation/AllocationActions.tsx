import { useState } from "preact/hooks";
import { endpoint, put } from "../../api/http";
import { useRights } from "../../api/rights";
import type { Allocation } from "../../api/types";
import { Confirm, Opener } from "../../components/Dialog";
import { Select } from "../../components/Fields";
import { hasEnded, runningTasksOf } from "./state";

interface Props {
  allocation: Allocation;
}

function RestartDialog({ allocation }: Props) {
  const [task, setTask] = useState("");
  const tasks = runningTasksOf(allocation);
  return (
    <Confirm
      title={`Restart ${allocation.Name}?`}
      verb="Restart"
      danger
      done="The restart has begun"
      action={() =>
        put(endpoint(["client", "allocation", allocation.ID, "restart"]), { TaskName: task })
      }
    >
      <p>Each task is stopped with its usual grace, and started again on the same node.</p>
      {tasks.length > 1 && (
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

export function AllocationActions({ allocation }: Props) {
  const { ID, Name, Namespace, Stop } = allocation;
  if (!useRights().may("alloc-lifecycle", Namespace) || hasEnded(allocation)) return null;
  const stop = (now: boolean) => put(endpoint(["allocation", ID, "stop"], { now }), {});
  if (Stop) {
    return (
      <Opener key="kill" label="Kill now" class="danger">
        <Confirm
          title={`Kill ${Name} now?`}
          verb="Kill now"
          danger
          done="Its tasks are being killed"
          action={() => stop(true)}
        >
          <p>Its tasks lose the rest of their grace and get SIGKILL. No poststop task runs.</p>
        </Confirm>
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
        <Confirm
          title={`Stop ${Name}?`}
          verb="Stop allocation"
          danger
          done="The allocation has been told to stop"
          action={() => stop(false)}
        >
          <p>
            Its tasks get their usual grace. If its job still needs it, another takes its place.
          </p>
        </Confirm>
      </Opener>
    </>
  );
}
