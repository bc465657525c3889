import { ApiError, endpoint, messageOf, put } from "../../api/http";
import type { JobKey, JobSetReceipt, Plan } from "../../api/types";
import type { Source } from "../job/source";
import { jobUrl } from "../job/state";

/** A whole job, of which the page reads only the key. */
export type Spec = JobKey & { Stop?: boolean };

const isJson = (text: string) => text.trimStart().startsWith("{");

export function isJobSet(text: string): boolean {
  if (isJson(text)) return /^\s*\{\s*"(apiVersion|kind|metadata|spec)"/.test(text);
  return !/^job\s+"/m.test(text) && /^(jobset\s+"|kind:\s*["']?Job(Set)?\b)/m.test(text);
}

function fromJson(text: string): Partial<Spec> {
  try {
    const parsed = JSON.parse(text) as Partial<Spec> & { Job?: Partial<Spec> };
    return parsed.Job ?? parsed;
  } catch (error) {
    throw new ApiError(400, messageOf(error));
  }
}

/** `namespace` counts only if the file names none. */
export async function parse(source: Source, namespace: string, signal: AbortSignal): Promise<Spec> {
  const body = { JobHCL: source.text, Variables: source.variables };
  const job = isJson(source.text)
    ? fromJson(source.text)
    : await put<Partial<Spec>>(endpoint(["jobs", "parse"]), body, signal);
  if (!job.ID) throw new ApiError(400, "The job has no ID");
  return { ...job, ID: job.ID, Namespace: job.Namespace ?? namespace };
}

export function plan(spec: Spec, signal: AbortSignal): Promise<Plan> {
  return put(jobUrl(spec, "plan"), { Job: spec, Diff: true }, signal);
}

/** Is refused if the job has changed since the plan was made. */
export function register(spec: Spec, planned: Plan, source?: Source): Promise<unknown> {
  return put(endpoint(["jobs"], { namespace: spec.Namespace }), {
    Job: spec,
    EnforceIndex: true,
    JobModifyIndex: planned.JobModifyIndex,
    Submission: source && {
      Source: source.text,
      Variables: source.variables,
      Format: isJson(source.text) ? "json" : "hcl2",
    },
  });
}

export function submitSets(
  text: string,
  namespace: string,
  trial?: AbortSignal,
): Promise<JobSetReceipt> {
  const filename = /^jobset\s/m.test(text) ? "input.hcl" : "input.yaml";
  const route = trial ? ["validate", "jobset"] : ["jobsets"];
  return put(endpoint(route, { namespace, filename }), text, trial);
}

export function isDisruptive({ Annotations }: Plan): boolean {
  const stops = Object.values(Annotations.DesiredTGUpdates).some(
    (changes) => changes.Stop + changes.DestructiveUpdate + changes.Migrate > 0,
  );
  return stops || Annotations.PreemptedAllocs.length > 0;
}
