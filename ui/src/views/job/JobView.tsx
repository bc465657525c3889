import { useApi } from "../../api/live";
import type { Job, JobSummary } from "../../api/types";
import { links } from "../../app/links";
import { Badge, NamespaceTag } from "../../components/Badge";
import { type Crumb, Page, Tabs } from "../../components/Layout";
import { anyFailing, useWhy } from "../../components/Reasons";
import { Loaded, Unread } from "../../components/States";
import { AllocationTable, useStatusFilter } from "../allocation/AllocationTable";
import { EvaluationTable } from "../Evaluations";
import { EditJob } from "../run/RunJob";
import { Definition } from "./Definition";
import { Deployments } from "./Deployments";
import { JobActions } from "./JobActions";
import { JobOverview } from "./JobOverview";
import { isParent, type JobKey, jobUrl, stateOf } from "./state";
import { Versions } from "./Versions";

function JobAllocations({ job }: { job: Job }) {
  const [status, statusSelect] = useStatusFilter();
  return (
    <>
      <div class="toolbar">{statusSelect}</div>
      <div class="card">
        <AllocationTable url={jobUrl(job, "allocations")} status={status} of="job" />
      </div>
    </>
  );
}

function JobEvaluations({ job }: { job: Job }) {
  return <EvaluationTable namespace={job.Namespace} job={job.ID} />;
}

function crumbsOf({ JobSet, ParentID, Namespace }: Job): Crumb[] {
  if (JobSet) {
    return [
      { label: "Job sets", href: links.jobSets },
      { label: JobSet.Name, href: links.jobSet(JobSet.Name, Namespace) },
    ];
  }
  const parent = ParentID ? [{ label: ParentID, href: links.job(ParentID, Namespace) }] : [];
  return [{ label: "Jobs", href: links.jobs }, ...parent];
}

function JobPage({ job, tab }: { job: Job; tab: string }) {
  const counts = useApi<JobSummary>(jobUrl(job, "summary"));
  const why = useWhy("job", job.ID, job.Namespace);
  const [summary, reasons] = [counts.data, why.data?.Reasons];
  const state = stateOf(job, summary);
  const isDeployed = job.Type === "service" || job.Type === "system";
  const overview = { id: "", label: "Overview", View: JobOverview };
  const tabs = [
    overview,
    !isParent(job) && { id: "allocations", label: "Allocations", View: JobAllocations },
    { id: "versions", label: "Versions", View: Versions },
    isDeployed && { id: "deployments", label: "Deployments", View: Deployments },
    { id: "evaluations", label: "Evaluations", View: JobEvaluations },
    { id: "definition", label: "Definition", View: Definition },
  ].filter((each) => each !== false);
  const current = tabs.find(({ id }) => id === tab) ?? overview;
  return (
    <Page
      title={job.ID}
      crumbs={crumbsOf(job)}
      badges={
        <>
          <Badge state={state === "running" && anyFailing(reasons) ? "failing" : state} />
          <NamespaceTag name={job.Namespace} />
        </>
      }
      actions={<JobActions job={job} summary={summary} />}
    >
      <Tabs
        tabs={tabs}
        current={current.id}
        hrefOf={(id) => links.job(job.ID, job.Namespace, id)}
      />
      <Unread what="The counts of its allocations" reading={counts} />
      <Unread what="What it waits for" reading={why} />
      <current.View job={job} summary={summary} reasons={reasons} />
    </Page>
  );
}

export function JobView({ job: key, tab }: { job: JobKey; tab: string }) {
  const reading = useApi<Job>(jobUrl(key), "watch");
  return (
    <Loaded reading={reading}>
      {(job) => (tab === "edit" ? <EditJob job={job} /> : <JobPage job={job} tab={tab} />)}
    </Loaded>
  );
}
