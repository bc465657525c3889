import type { Match } from "../api/types";

type PlainView =
  | "overview"
  | "map"
  | "jobs"
  | "jobsets"
  | "allocations"
  | "nodes"
  | "evaluations"
  | "servers"
  | "run"
  | "token"
  | "unknown";

export type Route =
  | { view: PlainView }
  | { view: "job"; id: string; namespace: string; tab: string }
  | { view: "jobset" | "variable"; id: string; namespace: string }
  | { view: "allocation"; id: string; tab: string }
  | { view: "node" | "evaluation" | "deployment"; id: string }
  | { view: "variables"; prefix: string }
  | { view: "find"; text: string; kind?: Match["Kind"]; tab?: string };

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const JOB_TAB =
  /\/(allocations|clients|definition|deployments|edit|evaluations|services|versions)$/;

const PLAIN_VIEWS = new Map<string, PlainView>([
  ["", "overview"],
  ["map", "map"],
  ["topology", "map"],
  ["jobs", "jobs"],
  ["jobsets", "jobsets"],
  ["allocations", "allocations"],
  ["clients", "nodes"],
  ["nodes", "nodes"],
  ["evaluations", "evaluations"],
  ["servers", "servers"],
  ["run", "run"],
  ["settings/tokens", "token"],
]);

/** Nomad's command line escapes nothing, so a "%" may be just that. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Reads NAME[@NAMESPACE][/TAB]. A name may hold slashes and "@", and a namespace neither. */
function scopedName(path: string): { id: string; namespace?: string; tab: string } {
  const [, name, namespace, tab = ""] = /^(.+)@([\w-]+)(?:\/([^@]*))?$/.exec(path) ?? [];
  if (name) return { id: decode(name), namespace, tab };
  return { id: decode(path.replace(JOB_TAB, "")), tab: JOB_TAB.exec(path)?.[1] ?? "" };
}

function byId(kind: "allocation" | "node" | "evaluation" | "deployment", path: string): Route {
  const [first = "", ...rest] = path.split("/");
  const [id, tab] = [decode(first), rest.at(-1) ?? ""];
  if (!UUID.test(id)) return { view: "find", text: id, kind, tab };
  return kind === "allocation" ? { view: kind, id, tab } : { view: kind, id };
}

function byName(kind: "job" | "jobset", path: string, query: URLSearchParams): Route {
  const { id, namespace = query.get("namespace"), tab } = scopedName(path);
  if (!namespace || namespace === "*") return { view: "find", text: id, kind, tab };
  return kind === "job" ? { view: kind, id, namespace, tab } : { view: kind, id, namespace };
}

function variables(path: string): Route {
  if (!path.startsWith("var/"))
    return { view: "variables", prefix: decode(path.replace(/^path\/?/, "")) };
  const { id, namespace = "default" } = scopedName(path.slice("var/".length));
  return { view: "variable", id, namespace };
}

export function routeOf({ pathname, searchParams }: URL): Route {
  const path = pathname.replace(/^\/ui\/?|\/$/g, "");
  const evaluation = searchParams.get("currentEval") ?? searchParams.get("evalDetail");
  if (evaluation) return byId("evaluation", evaluation);
  const view = PLAIN_VIEWS.get(path);
  if (view) return { view };

  const [section, ...segments] = path.split("/");
  const rest = segments.join("/");
  switch (section) {
    case "jobs":
      return byName("job", rest, searchParams);
    case "jobsets":
      return byName("jobset", rest, searchParams);
    case "allocations":
      return byId("allocation", rest);
    case "clients":
    case "nodes":
      return byId("node", rest);
    case "evaluations":
      return byId("evaluation", rest);
    case "deployments":
      return byId("deployment", rest);
    case "servers":
      return { view: "servers" };
    case "variables":
      return variables(rest);
    case "find":
      return { view: "find", text: decode(rest) };
    default:
      return { view: "unknown" };
  }
}
