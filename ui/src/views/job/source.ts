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
export function useSource({ ID, Namespace, Version }: Job): Reading<Source | null> {
  const url = jobUrl({ ID, Namespace }, "submission", { version: Version });
  const read = async (signal: AbortSignal) => {
    try {
      const { Source: text, Variables, VariableFlags } = await get<Submission>(url, signal);
      const flags = Object.entries(VariableFlags ?? {}).map(assignment);
      return { text, variables: [Variables, ...flags].join("\n").trim() };
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return null;
      throw error;
    }
  };
  return useAnswer(useCallback(read, [url]));
}
