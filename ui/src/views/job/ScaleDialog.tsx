import { useState } from "preact/hooks";
import { put } from "../../api/http";
import type { GroupSpec, Job } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { TextField } from "../../components/Fields";
import { Note } from "../../components/States";
import { count, number } from "../../lib/format";
import { jobPremise, jobUrl } from "./state";

export function ScaleDialog({ job, group }: { job: Job; group: GroupSpec }) {
  const [text, setText] = useState(String(group.Count));
  const wanted = /^\d+$/.test(text) ? Number(text) : group.Count;
  const change = wanted - group.Count;
  const countIn = ({ TaskGroups }: Job) =>
    TaskGroups.find(({ Name }) => Name === group.Name)?.Count;
  const scale = () =>
    put(jobUrl(job, "scale"), {
      Target: { Group: group.Name },
      Count: wanted,
      JobModifyIndex: job.JobModifyIndex,
      Message: "Scaled on the web page",
    });
  return (
    <Confirm
      title={`Scale ${group.Name}`}
      verb={change === 0 ? "Scale" : `Scale to ${number(wanted)}`}
      danger={change < 0}
      startsInField
      done={`Scaling ${group.Name} to ${number(wanted)}`}
      premise={jobPremise(job, countIn)}
      action={change !== 0 && scale}
    >
      <TextField
        label="Count"
        type="number"
        min={0}
        required
        autofocus
        value={text}
        onChange={setText}
      />
      {change < 0 && <Note tone="warn">{count(-change, "allocation")} will be stopped.</Note>}
      {change > 0 && <p>{count(change, "allocation")} will be added.</p>}
      {change === 0 && <p class="muted">Its count is {number(group.Count)} now.</p>}
    </Confirm>
  );
}
