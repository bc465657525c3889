import { useRights } from "../api/rights";
import { links } from "../app/links";
import { shortId } from "../lib/format";
import { NamespaceTag } from "./Badge";

export function IdLink({ id, to }: { id: string; to: (id: string) => string }) {
  return (
    <a class="id" href={to(id)} title={id}>
      {shortId(id)}
    </a>
  );
}

export function JobLink({ id, namespace }: { id: string; namespace: string }) {
  return (
    <>
      <a href={links.job(id, namespace)}>{id}</a> <NamespaceTag name={namespace} />
    </>
  );
}

/** Just the name, for someone who may not look at nodes. */
export function NodeLink({ id, name }: { id: string; name: string }) {
  return useRights().mayNodes("read") ? <a href={links.node(id)}>{name}</a> : <span>{name}</span>;
}
