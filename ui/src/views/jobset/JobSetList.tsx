import { contains } from "../../api/filters";
import { endpoint } from "../../api/http";
import type { JobSet } from "../../api/manifest";
import { links } from "../../app/links";
import { useParameter } from "../../app/location";
import { Badge, NamespaceTag } from "../../components/Badge";
import { FilterField } from "../../components/Fields";
import { Page } from "../../components/Layout";
import { NamespaceSelect, useNamespace } from "../../components/NamespaceSelect";
import { Empty } from "../../components/States";
import { PagedTable } from "../../components/Table";
import { Relative } from "../../components/Time";
import { number } from "../../lib/format";
import { RunLink } from "../run/RunLink";

export function JobSetList() {
  const [name, setName] = useParameter("name");
  const filter = contains("metadata.name", name);
  return (
    <Page title="Job sets" actions={<RunLink label="Run a job set" />}>
      <div class="toolbar">
        <FilterField label="Filter by name" value={name} onChange={setName} />
        <NamespaceSelect />
      </div>
      <div class="card">
        <PagedTable<JobSet>
          label="Job sets"
          url={endpoint(["jobsets"], { namespace: useNamespace(), filter })}
          pace="watch"
          empty={
            <Empty icon="jobset" title={name ? "No job set matches" : "No job sets"}>
              A job set is a group of batch jobs that start, fail and finish as one.
            </Empty>
          }
          keyOf={({ metadata }) => `${metadata.namespace} ${metadata.name}`}
          columns={[
            {
              title: "Job set",
              cell: ({ metadata }) => (
                <>
                  <a href={links.jobSet(metadata.name, metadata.namespace)}>{metadata.name}</a>{" "}
                  <NamespaceTag name={metadata.namespace} />
                </>
              ),
            },
            { title: "State", cell: ({ status }) => <Badge state={status.state} /> },
            {
              title: "Active members",
              minor: true,
              cell: ({ status }) => number(status.activeMembers ?? 0),
            },
            { title: "Restarts", minor: true, cell: ({ status }) => status.restarts },
            {
              title: "Created",
              minor: true,
              cell: ({ metadata }) => <Relative at={metadata.creationTimestamp} />,
            },
            {
              title: "Expires",
              cell: ({ status }) =>
                status.expirationTime && <Relative at={status.expirationTime} />,
            },
          ]}
        />
      </div>
    </Page>
  );
}
