import { endpoint } from "../../api/http";
import { useApi } from "../../api/live";
import type { Allocation, CheckResult, TaskSpec } from "../../api/types";
import { links } from "../../app/links";
import { Badge } from "../../components/Badge";
import { Copyable } from "../../components/Copy";
import { Card, Columns, Facts, PairsCard } from "../../components/Layout";
import { IdLink, JobLink, NodeLink } from "../../components/Links";
import { LogsLink, useWhy, WhyCard } from "../../components/Reasons";
import { Unread } from "../../components/States";
import { Table } from "../../components/Table";
import { Relative } from "../../components/Time";
import { duration, mebibytes, megahertz, millis } from "../../lib/format";
import { hasChecks, latestMishap, stateOf, tasksOf } from "./state";
import { Timeline } from "./Timeline";

interface Props {
  allocation: Allocation;
}

function FailureCard({ allocation }: Props) {
  const state = stateOf(allocation);
  if (!/^(failed|restarting|lost)$/.test(state)) return null;
  const mishap = state === "lost" ? undefined : latestMishap(allocation);
  return (
    <Card
      title="What went wrong"
      class="marked bad"
      aside={
        <LogsLink allocation={allocation.ID} namespace={allocation.Namespace} task={mishap?.task} />
      }
    >
      {mishap ? (
        <p>
          <b>{mishap.task}</b>: {mishap.event.DisplayMessage}{" "}
          <small>
            <Relative at={mishap.event.Time} />
          </small>
        </p>
      ) : (
        <p>{allocation.ClientDescription}</p>
      )}
    </Card>
  );
}

function Checks({ allocation }: Props) {
  const url = endpoint(["client", "allocation", allocation.ID, "checks"]);
  const reading = useApi<Record<string, CheckResult>>(url);
  const checks = Object.values(reading.data ?? {});
  const unread = <Unread what="Its checks" reading={reading} />;
  if (checks.length === 0) return unread;
  return (
    <Card title="Checks" flush>
      {unread}
      <Table
        label="Checks"
        rows={checks}
        keyOf={(check) => check.ID}
        columns={[
          { title: "Check", cell: (check) => check.Check },
          { title: "Service", minor: true, cell: (check) => check.Service },
          { title: "Status", cell: (check) => <Badge state={check.Status} /> },
          { title: "Output", cell: (check) => check.Output },
        ]}
      />
    </Card>
  );
}

function TaskCard({ allocation, task }: Props & { task: TaskSpec }) {
  const allotted = allocation.AllocatedResources?.Tasks[task.Name];
  return (
    <Card title={`Task ${task.Name}`}>
      <Facts
        facts={{
          Driver: task.Driver,
          Lifecycle:
            task.Lifecycle?.Hook &&
            task.Lifecycle.Hook + (task.Lifecycle.Sidecar ? " sidecar" : ""),
          CPU: allotted && megahertz(allotted.Cpu.CpuShares),
          Memory: allotted && mebibytes(allotted.Memory.MemoryMB),
          kill_timeout: duration(millis(task.KillTimeout)),
          Restarts: allocation.TaskStates?.[task.Name]?.Restarts,
        }}
      />
    </Card>
  );
}

function Details({ allocation }: Props) {
  const { Stop, PreviousAllocation: previous, NextAllocation: next } = allocation;
  return (
    <Card title="Details">
      <Facts
        facts={{
          Job: <JobLink id={allocation.JobID} namespace={allocation.Namespace} />,
          Version: allocation.JobVersion,
          Node: <NodeLink id={allocation.NodeID} name={allocation.NodeName} />,
          Created: <Relative at={allocation.CreateTime} />,
          "Stopped by": Stop && `${Stop.Cause}${Stop.OverrodeBudget ? ", over its budget" : ""}`,
          Replaces: previous && <IdLink id={previous} to={links.allocation} />,
          "Replaced by": next && <IdLink id={next} to={links.allocation} />,
          Evaluation: allocation.EvalID && <IdLink id={allocation.EvalID} to={links.evaluation} />,
          ID: <Copyable text={allocation.ID} label="the id" />,
        }}
      />
    </Card>
  );
}

export function AllocationOverview({ allocation }: Props) {
  const why = useWhy("allocation", allocation.ID);
  const ports = (allocation.AllocatedResources?.Shared.Ports ?? []).map(
    (port) => [port.Label, `${port.HostIP}:${port.Value}`] as const,
  );
  return (
    <Columns
      side={
        <>
          <Details allocation={allocation} />
          <PairsCard title="Ports" pairs={Object.fromEntries(ports)} />
          {tasksOf(allocation).map((task) => (
            <TaskCard key={task.Name} allocation={allocation} task={task} />
          ))}
        </>
      }
    >
      <FailureCard allocation={allocation} />
      <Unread what="What it waits for" reading={why} />
      <WhyCard reasons={why.data?.Reasons} />
      {allocation.ClientStatus === "running" && hasChecks(allocation) && (
        <Checks allocation={allocation} />
      )}
      <Timeline allocation={allocation} />
    </Columns>
  );
}
