import type { Match } from "../api/types";
import type { Target } from "../app/links";
import { shortId } from "../lib/format";
import { NamespaceTag } from "./Badge";
import { Icon } from "./Icon";
import { KINDS } from "./kinds";

export const keyOfMatch = ({ Kind, Namespace, ID }: Target): string => `${Kind} ${Namespace} ${ID}`;

export function MatchLabel({ match: { Kind, ID, Name, Namespace } }: { match: Match }) {
  const isNamedById = Kind === "job" || Kind === "jobset" || Kind === "zone";
  return (
    <span class="match">
      <Icon name={KINDS[Kind].icon} />
      <span>{isNamedById ? ID : Name}</span>
      {!isNamedById && <small class="id">{shortId(ID)}</small>}
      <NamespaceTag name={Namespace} />
      <small>{KINDS[Kind].name}</small>
    </span>
  );
}
