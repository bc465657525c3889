import { useState } from "preact/hooks";
import type { Trouble } from "../../api/types";
import { linkTo } from "../../app/links";
import { Badge, NamespaceTag } from "../../components/Badge";
import { Icon } from "../../components/Icon";
import { KINDS } from "../../components/kinds";
import { keyOfMatch } from "../../components/MatchLabel";
import { LogsLink, Reasons, worstFirst } from "../../components/Reasons";
import { Relative } from "../../components/Time";
import { count } from "../../lib/format";

/** One outage is many troubles with one cause, which must not push the others out of sight. */
const LEAST_FOLDED = 3;
const MOST_NAMED = 12;
const NODE_LOSS = /^(zone-held|rate-limited|unreachable)$/;

const toneOf = ({ Failing }: Trouble) => (Failing ? "bad" : "warn");

function stateOf({ Kind, State, Failing, Reasons: reasons }: Trouble): string {
  if (Kind === "zone" && reasons.some(({ Code }) => Code === "zone-held")) return "held";
  if (State === "dead") return "failed";
  if (State !== "running") return State;
  return Failing ? "failing" : "waiting";
}

/** The same for those that are alike. A task's failure, or a zone, always stands alone. */
function likenessOf(trouble: Trouble): string {
  if (trouble.Failure || trouble.Kind === "zone") return keyOfMatch(trouble);
  const [reason] = worstFirst(trouble.Reasons);
  // Reasons about nodes differ from one another by a node's name alone.
  const isAboutNode = trouble.Kind === "node" || NODE_LOSS.test(reason?.Code ?? "");
  const cause = isAboutNode ? reason?.Code : reason?.Message;
  return [trouble.Kind, trouble.State, cause].join("\n");
}

function One({ trouble }: { trouble: Trouble }) {
  const { Kind, Failure, Namespace } = trouble;
  return (
    <li class={`card marked trouble ${toneOf(trouble)}`} data-item>
      <header>
        <Icon name={KINDS[Kind].icon} />
        <h3>
          <a href={linkTo(trouble)}>{trouble.Name}</a>
        </h3>
        <NamespaceTag name={Namespace} />
        <small>{KINDS[Kind].name}</small>
        <Badge state={stateOf(trouble)} tone={toneOf(trouble)} />
      </header>
      {Failure && (
        <div class="failure">
          <p>
            Task <b>{Failure.Task}</b>: {Failure.Message}
          </p>
          <small>
            <Relative at={Failure.Time} />
          </small>
          <LogsLink allocation={Failure.AllocID} namespace={Namespace} task={Failure.Task} />
        </div>
      )}
      <Reasons reasons={trouble.Reasons} most={1} />
    </li>
  );
}

function Alike({ troubles }: { troubles: Trouble[] }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const [first] = troubles;
  if (!first || isUnfolded || troubles.length < LEAST_FOLDED)
    return (
      <>
        {troubles.map((each) => (
          <One key={keyOfMatch(each)} trouble={each} />
        ))}
      </>
    );
  return (
    <li class={`card marked trouble ${toneOf(first)}`} data-item>
      <header>
        <Icon name={KINDS[first.Kind].icon} />
        <h3>{count(troubles.length, KINDS[first.Kind].name)}</h3>
        {troubles.slice(0, MOST_NAMED).map((each) => (
          <a key={keyOfMatch(each)} class="tag calm" href={linkTo(each)}>
            {each.Name}
          </a>
        ))}
        <button class="link" onClick={() => setUnfolded(true)}>
          Show each
        </button>
        <Badge state={stateOf(first)} tone={toneOf(first)} />
      </header>
      <Reasons reasons={worstFirst(first.Reasons).slice(0, 1)} />
    </li>
  );
}

export function Troubles({ title, troubles }: { title: string; troubles: Trouble[] }) {
  if (troubles.length === 0) return null;
  const groups = new Map<string, Trouble[]>();
  for (const trouble of troubles) {
    const likeness = likenessOf(trouble);
    groups.set(likeness, [...(groups.get(likeness) ?? []), trouble]);
  }
  return (
    <section class="troubles" aria-label={title}>
      <h2>
        {title} <span>{troubles.length}</span>
      </h2>
      <ul>
        {[...groups].map(([likeness, alike]) => (
          <Alike key={likeness} troubles={alike} />
        ))}
      </ul>
    </section>
  );
}
