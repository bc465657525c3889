import { equals } from "../../api/filters";
import { endpoint } from "../../api/http";
import { useApi } from "../../api/live";
import { useRights } from "../../api/rights";
import type { Deployment, Evaluation, GroupSpec, Job, JobSummary, Reason } from "../../api/types";
import { links } from "../../app/links";
import { PartsBar } from "../../components/Bars";
import { Opener } from "../../components/Dialog";
import { Card, Columns, Facts, PairsCard } from "../../components/Layout";
import { PlacementFailures } from "../../components/PlacementFailures";
import { WhyCard } from "../../components/Reasons";
import { Empty, Unread } from "../../components/States";
import { Table } from "../../components/Table";
import { Relative } from "../../components/Time";
import { mebibytes, megahertz, number, sum } from "../../lib/format";
import { AllocationTable } from "../allocation/AllocationTable";
import { DeploymentCard } from "./Deployments";
import { JobTable } from "./JobList";
import { ScaleDialog } from "./ScaleDialog";
import { isParent, jobUrl, partsOf, runsEverywhere, total, typeOf } from "./state";

interface Props {
  job: Job;
  summary?: JobSummary;
}

/** The blocked evaluation is kept up to date. A job that has none has its latest. */
function Unplaced({ job }: Props) {
  const query = { namespace: job.Namespace, job: job.ID, reverse: true, per_page: 1 };
  const blocked = useApi<Evaluation[]>(endpoint(["evaluations"], { ...query, status: "blocked" }));
  const latest = useApi<Evaluation[]>(
    blocked.data?.length === 0 ? endpoint(["evaluations"], query) : null,
  );
  const failures = (blocked.data?.[0] ?? latest.data?.[0])?.FailedTGAllocs;
  if (!failures)
    return <Unread what="Its placement failures" reading={blocked.error ? blocked : latest} />;
  return (
    <Card title="Placement failures" class="marked warn">
      <PlacementFailures failures={failures} />
    </Card>
  );
}

function sizeOf({ Tasks }: GroupSpec): string {
  const of = (resource: "CPU" | "Cores" | "MemoryMB") =>
    sum(Tasks.map((task) => task.Resources[resource]));
  const cpu = of("Cores") > 0 ? `${of("Cores")} cores` : megahertz(of("CPU"));
  return `${cpu} · ${mebibytes(of("MemoryMB"))}`;
}

function Groups({ job, summary }: Props) {
  const isScalable = !runsEverywhere(job) && !isParent(job) && !job.Stop && !job.JobSet;
  const mayScale = useRights().may("scale-job", job.Namespace) && isScalable;
  const tallies = new Map(Object.entries(summary?.Summary ?? {}));
  const slotsFailed = summary?.SlotsFailed ?? 0;
  const bar = ({ Name }: GroupSpec) => {
    const tally = tallies.get(Name);
    return tally && <PartsBar parts={partsOf(job, [tally], slotsFailed)} />;
  };
  return (
    <Card title="Groups" flush>
      <Table
        label="Groups"
        rows={job.TaskGroups}
        keyOf={(group) => group.Name}
        columns={[
          {
            title: "Group",
            cell: (group) => (
              <>
                <b>{group.Name}</b>
                <small>{group.Tasks.map((task) => task.Name).join(", ")}</small>
              </>
            ),
          },
          { title: "Each", minor: true, cell: sizeOf },
          !runsEverywhere(job) && { title: "Count", cell: (group) => number(group.Count) },
          !isParent(job) && { title: "Allocations", cell: bar },
          mayScale && {
            title: "Scale",
            actions: true,
            cell: (group) => (
              <Opener label="Scale" class="small">
                <ScaleDialog job={job} group={group} />
              </Opener>
            ),
          },
        ]}
      />
    </Card>
  );
}

function Launches({ job }: Props) {
  const query = { namespace: job.Namespace, prefix: `${job.ID}/`, reverse: true };
  return (
    <Card title="Launches" flush>
      <JobTable
        url={endpoint(["jobs"], { ...query, filter: equals("ParentID", job.ID) })}
        perPage={10}
        empty={<Empty title="None yet" />}
      />
    </Card>
  );
}

function Details({ job }: Props) {
  const { Periodic: schedule } = job;
  const crons = [schedule?.Spec, ...(schedule?.Specs ?? [])].filter(Boolean);
  return (
    <Card title="Details">
      <Facts
        facts={{
          Type: typeOf(job),
          Version: <a href={links.job(job.ID, job.Namespace, "versions")}>{job.Version}</a>,
          Submitted: <Relative at={job.SubmitTime} />,
          Schedule: schedule && <code>{crons.join(", ")}</code>,
          "Time zone": schedule?.TimeZone,
          Priority: job.Priority,
          Datacenters: job.Datacenters.join(", "),
          "Node pool": job.NodePool,
          Namespace: job.Namespace,
        }}
      />
    </Card>
  );
}

export function JobOverview({ job, summary, reasons }: Props & { reasons?: Reason[] }) {
  const latest = useApi<Deployment | null>(jobUrl(job, "deployment"));
  const deployment = latest.data;
  const isSettled = deployment?.Status === "successful" || deployment?.Status === "cancelled";
  // The key closes a confirmation that was opened for an earlier deployment.
  const progress = deployment && (
    <DeploymentCard key={deployment.ID} job={job} deployment={deployment} />
  );
  const allocations = jobUrl(job, "allocations");
  const failed = total(summary, "Failed");
  return (
    <Columns
      side={
        <>
          <Details job={job} />
          <PairsCard title="Meta" pairs={job.Meta} />
        </>
      }
    >
      <WhyCard reasons={reasons} namespace={job.Namespace} />
      {total(summary, "Queued") > 0 && <Unplaced job={job} />}
      <Unread what="Its deployment" reading={latest} />
      {!isSettled && progress}
      <Groups job={job} summary={summary} />
      {failed > 0 && failed < total(summary, "Failed", "Running", "Starting", "Complete") && (
        <Card title="Latest failures" flush>
          <AllocationTable url={allocations} status="failed" of="job" perPage={3} />
        </Card>
      )}
      {isSettled && progress}
      {isParent(job) ? (
        <Launches job={job} />
      ) : (
        <Card title="Latest allocations" flush>
          <AllocationTable url={allocations} of="job" perPage={10} />
        </Card>
      )}
    </Columns>
  );
}
