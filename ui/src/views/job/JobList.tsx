import { allOf, contains, equals } from "../../api/filters";
import { endpoint } from "../../api/http";
import type { JobStub } from "../../api/types";
import { useParameter } from "../../app/location";
import { Badge } from "../../components/Badge";
import { PartsBar } from "../../components/Bars";
import { FilterField, Select } from "../../components/Fields";
import { Page } from "../../components/Layout";
import { JobLink } from "../../components/Links";
import { NamespaceSelect, useNamespace } from "../../components/NamespaceSelect";
import { Empty } from "../../components/States";
import { PagedTable, type Paging } from "../../components/Table";
import { Relative } from "../../components/Time";
import { RunLink } from "../run/RunLink";
import { isParent, partsOf, stateOf, typeOf } from "./state";

function Allocations({ job }: { job: JobStub }) {
  const { Summary, SlotsFailed } = job.JobSummary;
  return isParent(job) ? null : (
    <PartsBar parts={partsOf(job, Object.values(Summary), SlotsFailed)} />
  );
}

export function JobTable(paging: Paging) {
  return (
    <PagedTable<JobStub>
      label="Jobs"
      {...paging}
      keyOf={(job) => `${job.Namespace} ${job.ID}`}
      columns={[
        { title: "Job", cell: (job) => <JobLink id={job.ID} namespace={job.Namespace} /> },
        { title: "Status", cell: (job) => <Badge state={stateOf(job, job.JobSummary)} /> },
        { title: "Type", minor: true, cell: typeOf },
        { title: "Allocations", minor: true, cell: (job) => <Allocations job={job} /> },
        { title: "Submitted", minor: true, cell: (job) => <Relative at={job.SubmitTime} /> },
      ]}
    />
  );
}

export function JobList() {
  const [name, setName] = useParameter("name");
  const [status, setStatus] = useParameter("status");
  const [type, setType] = useParameter("type");
  const filter = allOf(contains("ID", name), equals("Status", status), equals("Type", type));
  return (
    <Page title="Jobs" actions={<RunLink label="Run a job" />}>
      <div class="toolbar">
        <FilterField label="Filter by name" value={name} onChange={setName} />
        <Select
          label="Status"
          value={status}
          onChange={setStatus}
          options={[["", "Any status"], "pending", "running", ["dead", "ended"]]}
        />
        <Select
          label="Type"
          value={type}
          onChange={setType}
          options={[["", "Any type"], "service", "batch", "system", "sysbatch"]}
        />
        <NamespaceSelect />
      </div>
      <div class="card">
        <JobTable
          url={endpoint(["jobs"], { namespace: useNamespace(), filter })}
          pace="watch"
          empty={<Empty icon="job" title={filter ? "No job matches" : "No jobs"} />}
        />
      </div>
    </Page>
  );
}
