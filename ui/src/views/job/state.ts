// What a job's record and summary mean.
import { endpoint, type Query } from "../../api/http";
import { type Premise, premiseAbout } from "../../api/premise";
import type { GroupSummary, Job, JobStub, JobSummary } from "../../api/types";
import type { Part } from "../../components/Bars";
import { sum } from "../../lib/format";

export type JobKey = Pick<Job, "ID" | "Namespace">;

export function jobUrl({ ID, Namespace }: JobKey, route = "", query: Query = {}): string {
  const segments = route.split("/").filter(Boolean);
  return endpoint(["job", ID, ...segments], { namespace: Namespace, ...query });
}

/** The agent refuses a change at this URL if another job has taken the name. */
export function changeUrl(job: Job, route = "", query: Query = {}): string {
  return jobUrl(job, route, { ...query, create_index: job.CreateIndex });
}

/** It is the same job, and `factsOf` gives the same. By default, it has the same version. */
export function jobPremise(
  job: Job,
  factsOf: (job: Job) => unknown = ({ JobModifyIndex }) => JobModifyIndex,
): Premise {
  return premiseAbout(`The job ${job.ID}`, jobUrl(job), job, (each) => [
    each.CreateIndex,
    factsOf(each),
  ]);
}

export function isParameterized(job: Job | JobStub): boolean {
  return Boolean(job.ParameterizedJob) && !("Dispatched" in job && job.Dispatched);
}

/** Such a job launches others, and has no allocations itself. */
export function isParent(job: Job | JobStub): boolean {
  return Boolean(job.Periodic) || isParameterized(job);
}

export function runsEverywhere(job: Job): boolean {
  return job.Type === "system" || job.Type === "sysbatch";
}

export function typeOf(job: Job | JobStub): string {
  if (job.Periodic) return `periodic ${job.Type}`;
  return isParameterized(job) ? `parameterized ${job.Type}` : job.Type;
}

/** The API says "dead" of a job that was stopped, that succeeded and that failed. */
export function stateOf(job: Job | JobStub, summary?: JobSummary): string {
  if (job.Status !== "dead") return job.Stop ? "stopping" : job.Status;
  if (summary?.SlotsFailed) return "failed";
  if (job.Stop) return "stopped";
  return summary ? "complete" : job.Status;
}

export function total(summary: JobSummary | undefined, ...states: (keyof GroupSummary)[]): number {
  const tallies = Object.values(summary?.Summary ?? {});
  return sum(tallies.flatMap((tally) => states.map((state) => tally[state])));
}

/** Leaves out what is only history: a service's ended allocations, and retried failures. */
export function partsOf(job: Job | JobStub, tallies: GroupSummary[], slotsFailed: number): Part[] {
  const of = (state: keyof GroupSummary) => sum(tallies.map((tally) => tally[state]));
  const isBatch = job.Type.endsWith("batch");
  return [
    { label: "running", amount: of("Running"), tone: "good" },
    { label: "starting", amount: of("Starting"), tone: "busy" },
    { label: "unknown", amount: of("Unknown"), tone: "warn" },
    { label: "not placed", amount: of("Queued"), tone: "warn" },
    { label: "complete", amount: isBatch ? of("Complete") : 0, tone: "calm" },
    { label: "failed", amount: Math.min(of("Failed"), slotsFailed), tone: "bad" },
  ];
}
