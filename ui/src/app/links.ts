// The page's own addresses. They are those that Nomad's command line prints, where it has one.
import { type Query, withQuery } from "../api/http";
import type { Match } from "../api/types";

const encode = encodeURIComponent;
const under = (path: string, tab = "") => (tab ? `${path}/${tab}` : path);
const scoped = (name: string, namespace: string) => `${encode(name)}@${encode(namespace)}`;

export const links = {
  overview: "/ui/",
  jobs: "/ui/jobs",
  jobSets: "/ui/jobsets",
  allocations: "/ui/allocations",
  nodes: "/ui/clients",
  evaluations: "/ui/evaluations",
  variables: "/ui/variables",
  servers: "/ui/servers",
  run: "/ui/run",
  token: "/ui/settings/tokens",
  map: (query: { zone?: string; node?: string } = {}) => withQuery("/ui/map", query),
  job: (id: string, namespace: string, tab?: string, query: Query = {}) =>
    withQuery(under(`/ui/jobs/${scoped(id, namespace)}`, tab), query),
  jobSet: (name: string, namespace: string) => `/ui/jobsets/${scoped(name, namespace)}`,
  allocation: (id: string, tab?: string, query: Query = {}) =>
    withQuery(under(`/ui/allocations/${encode(id)}`, tab), query),
  logs: (id: string, task?: string) => withQuery(`/ui/allocations/${encode(id)}/logs`, { task }),
  node: (id: string) => `/ui/clients/${encode(id)}`,
  evaluation: (id: string) => `/ui/evaluations/${encode(id)}`,
  deployment: (id: string) => `/ui/deployments/${encode(id)}`,
  variable: (path: string, namespace: string) => `/ui/variables/var/${scoped(path, namespace)}`,
  find: (text: string) => `/ui/find/${encode(text)}`,
};

export type Target = Pick<Match, "Kind" | "ID" | "Namespace">;

export function linkTo({ Kind, ID, Namespace }: Target, tab?: string): string {
  switch (Kind) {
    case "job":
      return links.job(ID, Namespace, tab);
    case "jobset":
      return links.jobSet(ID, Namespace);
    case "allocation":
      return links.allocation(ID, tab);
    case "evaluation":
      return links.evaluation(ID);
    case "deployment":
      return links.deployment(ID);
    case "node":
      return links.node(ID);
    case "zone":
      return links.map({ zone: ID });
  }
}
