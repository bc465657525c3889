import { useCallback } from "preact/hooks";
import { ApiError, get } from "../../api/http";
import type { Reading } from "../../api/live";
import { useAnswer } from "../../api/question";
import type { Job, Submission } from "../../api/types";
import { jobUrl } from "./state";

export interface Source {
  text: string;
  /** In HCL. */
  variables: string;
}

/** A `-var` is a list or a map as written, and otherwise text, which HCL converts as needed. */
function assignment([name, value]: [string, string]): string {
  const quoted = JSON.stringify(value).replace(/([$%])\{/g, "$1$1{");
  return `${name} = ${/^\s*[[{]/.test(value) ? value : quoted}`;
}

export function asJson(job: Job): Source {
  return { text: JSON.stringify({ Job: job }, null, 2), variables: "" };
}

/** The file that this version came from; null if none was kept. */
export async function submissionOf(
  job: Pick<Job, "ID" | "Namespace" | "Version">,
  signal?: AbortSignal,
): Promise<Submission | null> {
  try {
    return await get<Submission>(jobUrl(job, "submission", { version: job.Version }), signal);
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  }
}

export function useSource({ ID, Namespace, Version }: Job): Reading<Source | null> {
  const read = async (signal: AbortSignal) => {
    const kept = await submissionOf({ ID, Namespace, Version }, signal);
    const flags = Object.entries(kept?.VariableFlags ?? {}).map(assignment);
    return kept && { text: kept.Source, variables: [kept.Variables, ...flags].join("\n").trim() };
  };
  return useAnswer(useCallback(read, [ID, Namespace, Version]));
}
