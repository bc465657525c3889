import { withQuery } from "../../api/http";
import type { AllocationStub } from "../../api/types";
import { links } from "../../app/links";
import { useParameter } from "../../app/location";
import { Badge, NamespaceTag, Tag } from "../../components/Badge";
import { Select } from "../../components/Fields";
import { NodeLink } from "../../components/Links";
import { LogsLink } from "../../components/Reasons";
import { Empty } from "../../components/States";
import { PagedTable, type Paging } from "../../components/Table";
import { Relative } from "../../components/Time";
import { shortId } from "../../lib/format";
import { hasEnded, latestMishap, stateOf } from "./state";

function Status({ allocation }: { allocation: AllocationStub }) {
  const state = stateOf(allocation);
  const trial = hasEnded(allocation) ? null : allocation.DeploymentStatus;
  const mishap = /^(failed|restarting)$/.test(state) && latestMishap(allocation);
  return (
    <>
      <Badge state={state} /> {trial?.Canary && <Tag tone="busy">canary</Tag>}{" "}
      {trial?.Healthy === false && <Tag tone="bad">unhealthy</Tag>}
      <small>{mishap ? mishap.event.DisplayMessage : allocation.Stop?.Cause}</small>
    </>
  );
}

interface Props extends Partial<Paging> {
  url: string;
  /** Only those of this ClientStatus. */
  status?: string;
  /** Whose they are, which no column needs to say. */
  of?: "job" | "node" | "jobset";
}

/** Newest first. */
export function AllocationTable({ url, status = "", of, ...paging }: Props) {
  return (
    <PagedTable<AllocationStub>
      label="Allocations"
      url={withQuery(url, { reverse: true, status })}
      empty={<Empty title={status ? `No allocation is ${status}` : "No allocations"} />}
      {...paging}
      keyOf={(row) => row.ID}
      columns={[
        {
          title: "Allocation",
          cell: (row) => (
            <>
              <a href={links.allocation(row.ID)}>{row.Name}</a>{" "}
              {(!of || of === "node") && <NamespaceTag name={row.Namespace} />}
              <small class="id">{shortId(row.ID)}</small>
            </>
          ),
        },
        { title: "Status", cell: (row) => <Status allocation={row} /> },
        of !== "node" && {
          title: "Node",
          minor: true,
          cell: (row) => <NodeLink id={row.NodeID} name={row.NodeName} />,
        },
        of === "jobset"
          ? { title: "Attempt", minor: true, cell: (row) => row.JobSet?.Attempt }
          : { title: "Version", minor: true, cell: (row) => row.JobVersion },
        { title: "Changed", minor: true, cell: (row) => <Relative at={row.ModifyTime} /> },
        {
          title: "Logs",
          actions: true,
          cell: (row) => <LogsLink allocation={row.ID} namespace={row.Namespace} />,
        },
      ]}
    />
  );
}

export function useStatusFilter() {
  const [status, setStatus] = useParameter("status");
  const select = (
    <Select
      label="Status"
      value={status}
      onChange={setStatus}
      options={[["", "Any status"], "pending", "running", "complete", "failed", "lost", "unknown"]}
    />
  );
  return [status, select] as const;
}
