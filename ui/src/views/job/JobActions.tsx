import { useState } from "preact/hooks";
import { put, remove } from "../../api/http";
import { useRights } from "../../api/rights";
import type { Job, JobSummary } from "../../api/types";
import { links } from "../../app/links";
import { Confirm } from "../../components/Confirm";
import { Opener } from "../../components/Dialog";
import { Checkbox } from "../../components/Fields";
import { Note } from "../../components/States";
import { count } from "../../lib/format";
import { PlannedChange } from "../run/PlannedChange";
import { register } from "../run/plan";
import { submissionOf } from "./source";
import { changeUrl, isParameterized, isParent, jobPremise, total } from "./state";

interface Props {
  job: Job;
  summary?: JobSummary;
}

/** A job that has ended can run again with no new version, when it is submitted again. */
const versionAndEnd = ({ JobModifyIndex, Status }: Job) => [JobModifyIndex, Status === "dead"];

function StopDialog({ job, summary }: Props) {
  const [now, setNow] = useState(false);
  const live = total(summary, "Running", "Starting", "Unknown");
  return (
    <Confirm
      title={`Stop ${job.ID}?`}
      verb="Stop Job"
      danger
      done={`${job.ID} has been told to stop`}
      premise={jobPremise(job)}
      action={() => remove(changeUrl(job, "", { now }))}
    >
      {isParent(job) ? (
        <p>It will launch no more jobs. Those that it has launched run on.</p>
      ) : (
        <>
          <p>
            {summary ? count(live, "allocation") : "Its allocations"} will be stopped
            {now ? " at once" : ", each task with its grace"}.
          </p>
          {job.JobSet && <Note tone="warn">This fails the whole job set {job.JobSet.Name}.</Note>}
          <Checkbox
            label="Kill at once"
            hint="Skips every delay, grace and poststop task"
            value={now}
            onChange={setNow}
          />
        </>
      )}
    </Confirm>
  );
}

function StartDialog({ job }: Props) {
  // If the job changes meanwhile, its file must still be that of the plan.
  const [stopped] = useState(job);
  return (
    <PlannedChange
      title={`Start ${job.ID}?`}
      verb="Start Job"
      done={`Started ${job.ID}`}
      premise={jobPremise(job)}
      spec={{ ...stopped, Stop: false }}
      apply={async (spec, plan) => register(spec, plan, await submissionOf(stopped))}
    />
  );
}

function KillDialog({ job }: Props) {
  return (
    <Confirm
      title={`Kill what is left of ${job.ID}?`}
      verb="Kill now"
      danger
      done="Its tasks are being killed"
      premise={jobPremise(job, versionAndEnd)}
      action={() => remove(changeUrl(job, "", { now: true }))}
    >
      <p>Its tasks lose the rest of their grace and get SIGKILL. No poststop task runs.</p>
    </Confirm>
  );
}

function PurgeDialog({ job }: Props) {
  return (
    <Confirm
      title={`Purge ${job.ID}?`}
      verb="Purge"
      danger
      done={`Purged ${job.ID}`}
      leadsTo={links.jobs}
      premise={jobPremise(job, versionAndEnd)}
      action={() => remove(changeUrl(job, "", { purge: true }))}
    >
      <p>The job and all its versions are deleted. This cannot be undone.</p>
      {isParent(job) && <p>The jobs that it has launched stay as they are.</p>}
    </Confirm>
  );
}

function LaunchDialog({ job }: Props) {
  return (
    <Confirm
      title={`Launch ${job.ID} now?`}
      verb="Launch"
      done={`Launched ${job.ID}`}
      premise={jobPremise(job)}
      action={() => put(changeUrl(job, "periodic/force"), {})}
    >
      <p>This is one launch more than its schedule has.</p>
    </Confirm>
  );
}

export function JobActions({ job, summary }: Props) {
  const rights = useRights();
  const { ID, Namespace, Stop: isStopped } = job;
  const isDead = job.Status === "dead";
  const isLaunchable = job.Periodic && !isParameterized(job) && !isStopped;
  const mayChange = rights.mayRunJobs(Namespace) && !job.JobSet;
  const mayStop = rights.may("deregister-job", Namespace) && !isDead;
  return (
    <>
      {isLaunchable && rights.may("force-periodic-job", Namespace) && (
        <Opener label="Launch now">
          <LaunchDialog job={job} />
        </Opener>
      )}
      {mayChange && !job.ParentID && (
        <a class="button" href={links.job(ID, Namespace, "edit")}>
          Edit
        </a>
      )}
      {mayChange && isStopped && (
        <Opener label="Start Job" class="primary">
          <StartDialog job={job} />
        </Opener>
      )}
      {mayStop && !isStopped && (
        <Opener label="Stop Job" class="danger">
          <StopDialog job={job} summary={summary} />
        </Opener>
      )}
      {mayStop && isStopped && (
        <Opener label="Kill now" class="danger">
          <KillDialog job={job} />
        </Opener>
      )}
      {isDead && !job.JobSet && rights.may("purge-job", Namespace) && (
        <Opener label="Purge" class="danger">
          <PurgeDialog job={job} />
        </Opener>
      )}
    </>
  );
}
