// A job set's `spec` is its manifest's, which the API passes through without a type.
import type { JobSet as UntypedJobSet } from "./types";

interface ReplicatedJob {
  name: string;
  replicas?: number | null;
  dependsOn?: { name: string; status?: string | null }[] | null;
}

/** The parts that the page reads. */
export interface JobSetSpec {
  replicatedJobs: ReplicatedJob[];
  suspend: boolean;
  startupPolicy?: { startupPolicyOrder?: string } | null;
  failurePolicy?: { maxRestarts?: number | null } | null;
  ttlSecondsAfterFinished?: number | null;
}

export interface JobSet extends UntypedJobSet {
  spec: JobSetSpec;
}
