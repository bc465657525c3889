import type { Rights } from "../api/rights";
import type { IconName } from "../components/Icon";
import { links } from "./links";
import type { Route } from "./routes";

export interface Section {
  label: string;
  href: string;
  icon: IconName;
  /** Opens it, after "g". */
  key: string;
  views: Route["view"][];
}

export function sectionsFor(rights: Rights): Section[] {
  const nodes = rights.mayNodes("read");
  const lists = rights.maySomewhere("list-jobs");
  const reads = rights.maySomewhere("read-job");
  const all: [boolean, string, string, IconName, string, Route["view"][]][] = [
    [nodes || reads, "Overview", links.overview, "overview", "o", ["overview"]],
    [nodes, "Map", links.map(), "map", "m", ["map"]],
    [lists, "Jobs", links.jobs, "job", "j", ["jobs", "job", "run"]],
    [lists, "Job sets", links.jobSets, "jobset", "s", ["jobsets", "jobset"]],
    [reads, "Allocations", links.allocations, "allocation", "a", ["allocations", "allocation"]],
    [nodes, "Nodes", links.nodes, "node", "n", ["nodes", "node"]],
    [reads, "Evaluations", links.evaluations, "evaluation", "e", ["evaluations", "evaluation"]],
    [rights.listsVariables, "Variables", links.variables, "key", "v", ["variables", "variable"]],
    [nodes, "Servers", links.servers, "server", "r", ["servers"]],
  ];
  return all
    .filter(([isAllowed]) => isAllowed)
    .map(([, label, href, icon, key, views]) => ({ label, href, icon, key, views }));
}
