import { endpoint } from "../../api/http";
import type { JobSet } from "../../api/manifest";

export function setUrl(name: string, namespace: string, ...route: string[]): string {
  return endpoint(["jobset", name, ...route], { namespace });
}

/** The agent refuses a change at this URL if another set has taken the name. */
export function changeUrl({ metadata, status }: JobSet, ...route: string[]): string {
  const query = { namespace: metadata.namespace, create_index: status.createIndex };
  return endpoint(["jobset", metadata.name, ...route], query);
}
