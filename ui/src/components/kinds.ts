import type { Match } from "../api/types";
import type { IconName } from "./Icon";

export const KINDS: Record<Match["Kind"], { name: string; icon: IconName }> = {
  job: { name: "job", icon: "job" },
  jobset: { name: "job set", icon: "jobset" },
  allocation: { name: "allocation", icon: "allocation" },
  evaluation: { name: "evaluation", icon: "evaluation" },
  deployment: { name: "deployment", icon: "arrow" },
  node: { name: "node", icon: "node" },
  zone: { name: "zone", icon: "map" },
};
