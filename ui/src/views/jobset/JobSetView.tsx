import { useApi } from "../../api/live";
import type { JobSet } from "../../api/manifest";
import type { ChildJob } from "../../api/types";
import { links } from "../../app/links";
import { Badge, NamespaceTag } from "../../components/Badge";
import { Events } from "../../components/Events";
import { Card, Columns, Page } from "../../components/Layout";
import { useWhy, WhyCard } from "../../components/Reasons";
import { Loaded, Unread } from "../../components/States";
import { LongTable } from "../../components/Table";
import { number } from "../../lib/format";
import { AllocationTable, useStatusFilter } from "../allocation/AllocationTable";
import { Graph } from "./Graph";
import { JobSetActions } from "./JobSetActions";
import { Attempts, Expiry, Verdict } from "./Lifetime";
import { setUrl } from "./requests";

interface Props {
  set: JobSet;
}

function Children({ set }: Props) {
  const nameOf = ({ name, state }: ChildJob) =>
    // Such a job may not have been made yet.
    /^(Waiting|Skipped|Suspended)$/.test(state) ? (
      name
    ) : (
      <a href={links.job(name, set.metadata.namespace)}>{name}</a>
    );
  return (
    <Card title="Jobs" flush>
      <LongTable
        label="Jobs"
        rows={set.status.jobs ?? []}
        perPage={10}
        keyOf={(job) => job.name}
        columns={[
          { title: "Job", cell: nameOf },
          {
            title: "State",
            cell: (job) => (
              <>
                <Badge state={job.state} />
                {job.state === "Failed" && <small>{job.message}</small>}
              </>
            ),
          },
          {
            title: "Succeeded",
            minor: true,
            cell: (job) => `${number(job.succeeded)} of ${number(job.completions)}`,
          },
          { title: "Restarts", minor: true, cell: (job) => job.restarts },
        ]}
      />
    </Card>
  );
}

function JobSetPage({ set }: Props) {
  const { name, namespace } = set.metadata;
  const why = useWhy("jobset", name, namespace);
  const [status, statusSelect] = useStatusFilter();
  const events = set.status.events.map(({ time, message }) => ({ at: time, message }));
  return (
    <Page
      title={name}
      crumbs={[{ label: "Job sets", href: links.jobSets }]}
      badges={
        <>
          <Badge state={set.status.state} />
          <NamespaceTag name={namespace} />
        </>
      }
      actions={<JobSetActions set={set} />}
    >
      <Columns
        side={
          <>
            <Expiry set={set} />
            <Attempts set={set} />
          </>
        }
      >
        <Verdict set={set} />
        <Unread what="What it waits for" reading={why} />
        <WhyCard
          reasons={why.data?.Reasons.filter(({ Code }) => Code !== "ttl")}
          namespace={namespace}
        />
        <Card title="Order">
          <Graph set={set} />
        </Card>
        <Children set={set} />
        <Card title="Members" flush aside={<div class="toolbar">{statusSelect}</div>}>
          <AllocationTable
            url={setUrl(name, namespace, "allocations")}
            status={status}
            of="jobset"
            perPage={10}
          />
        </Card>
        {events.length > 0 && (
          <Card title="Events">
            <Events events={events} />
          </Card>
        )}
      </Columns>
    </Page>
  );
}

export function JobSetView({ name, namespace }: { name: string; namespace: string }) {
  const reading = useApi<JobSet>(setUrl(name, namespace), "watch");
  return <Loaded reading={reading}>{(set) => <JobSetPage set={set} />}</Loaded>;
}
