import { put } from "../../api/http";
import { useApi } from "../../api/live";
import { useRights } from "../../api/rights";
import type { Diff, Job, JobVersions } from "../../api/types";
import { Tag } from "../../components/Badge";
import { Confirm } from "../../components/Confirm";
import { Opener } from "../../components/Dialog";
import { JobDiff } from "../../components/JobDiff";
import { Card } from "../../components/Layout";
import { Loaded, Note } from "../../components/States";
import { Relative } from "../../components/Time";
import { PlannedChange } from "../run/PlannedChange";
import { changeUrl, jobPremise, jobUrl } from "./state";

interface Props {
  job: Job;
  version: Job;
}

function RevertDialog({ job, version }: Props) {
  const common = {
    title: `Revert ${job.ID} to version ${version.Version}?`,
    verb: "Revert",
    done: `Reverted to version ${version.Version}`,
    premise: jobPremise(job),
  };
  const revert = () =>
    put(changeUrl(job, "revert"), {
      JobVersion: version.Version,
      EnforcePriorVersion: job.Version,
    });
  if (useRights().may("plan-job", job.Namespace))
    return <PlannedChange {...common} spec={version} apply={revert} />;
  return (
    <Confirm {...common} danger action={revert}>
      <p>That version is submitted again. This token may not see a plan of it.</p>
      {version.Stop && !job.Stop && (
        <Note tone="warn">That version is stopped, so this stops the job.</Note>
      )}
      {job.Stop && !version.Stop && <Note tone="warn">This starts the job again.</Note>}
    </Confirm>
  );
}

function VersionCard({ job, version, diff }: Props & { diff?: Diff }) {
  const isCurrent = version.Version === job.Version;
  const mayRevert = useRights().may("revert-job", job.Namespace) && !job.JobSet;
  return (
    <Card
      title={`Version ${version.Version}`}
      aside={
        <>
          {isCurrent && <Tag tone="busy">current</Tag>}
          {version.Stable && <Tag tone="good">stable</Tag>}
          <small>
            <Relative at={version.SubmitTime} />
          </small>
          {mayRevert && !isCurrent && (
            <Opener label="Revert" class="small">
              <RevertDialog job={job} version={version} />
            </Opener>
          )}
        </>
      }
    >
      {diff ? (
        <JobDiff diff={diff} />
      ) : (
        <p class="muted">This is the oldest version that is kept.</p>
      )}
    </Card>
  );
}

export function Versions({ job }: { job: Job }) {
  const reading = useApi<JobVersions>(jobUrl(job, "versions", { diffs: true }));
  return (
    <Loaded reading={reading}>
      {({ Versions: versions, Diffs: diffs }) =>
        versions.map((version, index) => (
          <VersionCard key={version.Version} job={job} version={version} diff={diffs?.[index]} />
        ))
      }
    </Loaded>
  );
}
