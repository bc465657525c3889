import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { endpoint } from "../api/http";
import { type Pace, type Reading, useApi } from "../api/live";
import { useRights } from "../api/rights";
import type { Match, Reason, Why } from "../api/types";
import { links } from "../app/links";
import { Tag, type Tone } from "./Badge";
import { Copyable } from "./Copy";
import { Icon } from "./Icon";
import { Card } from "./Layout";
import { Relative } from "./Time";

const FAILING = new Set(["failed", "back-off", "unreachable", "zone-held"]);
const ROUTINE = new Set(["starting", "scheduling", "scheduled", "ttl", "dependency"]);
/** A short id stands by itself, and not in quotes, where it would be somebody's name. */
const SHORT_ID = /(?<=^|[ (])([0-9a-f]{8})(?=$|[ ),:;])/;
/** As in `web.app[0] (5c2e91d0): Task "server" waits before restart number 1`. */
const ALLOCATION = /\] \(([0-9a-f]{8})\)/;

interface Scope {
  /** With this, a reason about a failing allocation links to its logs. */
  namespace?: string;
}

function toneOf({ Code }: Reason): Tone {
  if (FAILING.has(Code)) return "bad";
  return ROUTINE.has(Code) ? "busy" : "warn";
}

export function anyFailing(reasons: Reason[] = []): boolean {
  return reasons.some(({ Code }) => FAILING.has(Code));
}

export function worstFirst(reasons: Reason[]): Reason[] {
  const rank = (reason: Reason) => ["bad", "warn", "busy"].indexOf(toneOf(reason));
  return reasons.toSorted((a, b) => rank(a) - rank(b));
}

function withLinks(message: string) {
  return message.split(SHORT_ID).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <a key={index} class="id" href={links.find(part)}>
        {part}
      </a>
    ),
  );
}

interface ItemProps extends Scope {
  reason: Reason;
  children?: ComponentChildren;
}

function ReasonItem({ reason, namespace, children }: ItemProps) {
  const { Code, Message, Since, Until, Remedy } = reason;
  const failing = /^(back-off|failed|unhealthy)$/.test(Code) && ALLOCATION.exec(Message)?.[1];
  return (
    <li>
      <div class="reason-code">
        <Tag tone={toneOf(reason)}>{Code}</Tag>
        {children}
      </div>
      <div class="reason-text">
        {" "}
        <p>{withLinks(Message)}</p>
        <div class="reason-more">
          {Since > 0 && (
            <span>
              began <Relative at={Since} />
            </span>
          )}
          {Until > 0 && (
            <span>
              due <Relative at={Until} />
            </span>
          )}
          {Remedy && <Copyable text={Remedy} label="the remedy" />}
        </div>
      </div>
      {failing && namespace && <LogsLink allocation={failing} namespace={namespace} />}
    </li>
  );
}

export function Reasons({
  reasons,
  namespace,
  most = 5,
}: Scope & { reasons: Reason[]; most?: number }) {
  const [showsAll, setShowsAll] = useState(false);
  if (reasons.length === 0) return null;
  const shown = worstFirst(reasons).slice(0, showsAll ? undefined : most);
  return (
    <ul class="reasons">
      {shown.map((reason, index) => (
        <ReasonItem key={index} reason={reason} namespace={namespace}>
          {index === most - 1 && reasons.length > most && (
            <button type="button" class="link" onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? "Show fewer" : `${reasons.length - most} more`}
            </button>
          )}
        </ReasonItem>
      ))}
    </ul>
  );
}

export function useWhy(
  kind: Match["Kind"],
  id: string,
  namespace?: string,
  pace?: Pace,
): Reading<Why> {
  return useApi<Why>(id ? endpoint(["why", id], { kind, namespace }) : null, pace);
}

/** Nothing, if nothing is awaited. */
export function WhyCard({ reasons = [], namespace }: Scope & { reasons?: Reason[] }) {
  const [worst] = worstFirst(reasons);
  if (!worst) return null;
  const isOver = reasons.every(({ Code }) => Code === "failed");
  const title = isOver ? "What has failed" : "What it waits for";
  return (
    <Card title={title} class={`marked ${toneOf(worst)}`}>
      <Reasons reasons={reasons} namespace={namespace} />
    </Card>
  );
}

interface LogsLinkProps {
  allocation: string;
  namespace: string;
  task?: string;
}

export function LogsLink({ allocation, namespace, task }: LogsLinkProps) {
  if (!useRights().may("read-logs", namespace)) return null;
  return (
    <a class="button small" href={links.logs(allocation, task)}>
      <Icon name="logs" />
      Logs
    </a>
  );
}
