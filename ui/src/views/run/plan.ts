import { ApiError, endpoint, messageOf, put } from "../../api/http";
import type { Job, Plan, Submission } from "../../api/types";
import type { Source } from "../job/source";
import { type JobKey, jobUrl } from "../job/state";

/** A whole job, of which the page reads only the key. */
export type Spec = JobKey & Partial<Pick<Job, "Stop">>;

/** What a request has to give of a submission. */
type SourceFile = Pick<Submission, "Source" | "Format" | "Variables">;

const isJson = (text: string) => text.trimStart().startsWith("{");

/** In HCL, the first such block tells what a file is. A later one is a set's child. */
export const outerBlockOf = (text: string) =>
  /^[ \t]*(job|jobset)\s+"?[^\s"]+"?\s*\{/m.exec(text)?.[1];

export function isJobSet(text: string): boolean {
  if (isJson(text)) return /^\s*\{\s*"(apiVersion|kind|metadata|spec)"/.test(text);
  const block = outerBlockOf(text);
  return block ? block === "jobset" : /^kind:\s*["']?Job(Set)?\b/m.test(text);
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
  const named = job.Namespace ?? "";
  return { ...job, ID: job.ID, Namespace: named || namespace };
}

export function plan(spec: Spec, signal: AbortSignal): Promise<Plan> {
  return put(jobUrl(spec, "plan"), { Job: spec, Diff: true }, signal);
}

export function asSubmission({ text, variables }: Source): SourceFile {
  return { Source: text, Variables: variables, Format: isJson(text) ? "json" : "hcl2" };
}

/** Is refused if the job has changed since the plan was made. */
export function register(spec: Spec, planned: Plan, file: SourceFile | null): Promise<unknown> {
  return put(endpoint(["jobs"], { namespace: spec.Namespace }), {
    Job: spec,
    EnforceIndex: true,
    JobModifyIndex: planned.JobModifyIndex,
    Submission: file,
  });
}

export function isDisruptive({ Annotations }: Plan): boolean {
  const stops = Object.values(Annotations.DesiredTGUpdates).some(
    (changes) => changes.Stop + changes.DestructiveUpdate + changes.Migrate > 0,
  );
  return stops || Annotations.PreemptedAllocs.length > 0;
}
