import type { Diff, FieldDiff } from "../api/types";
import { duration, millis } from "../lib/format";
import { Tag } from "./Badge";

const MARKS: Record<Diff["Type"], string> = { Added: "+", Deleted: "−", Edited: "~", None: "" };
/** These fields hold nanoseconds. */
const DURATION = /(Timeout|Delay|Deadline|Interval|Time|Stagger|Splay|Duration|Grace|After)$/;

const isChange = ({ Type }: Diff | FieldDiff) => Type !== "None";

function shown(name: string, value: string): string {
  const isDuration = DURATION.test(name) && /^[1-9]\d*0{6}$/.test(value);
  const length = millis(Number(value));
  if (!isDuration) return value === "" ? '""' : value;
  return length % 1000 === 0 ? duration(length, 4) : `${length}ms`;
}

function Annotations({ of }: { of: Diff | FieldDiff }) {
  return (
    <>
      {of.Annotations?.map((text) => (
        <Tag key={text} tone={text.includes("destroy") ? "warn" : "calm"}>
          {text}
        </Tag>
      ))}
    </>
  );
}

function FieldLine({ field }: { field: FieldDiff }) {
  return (
    <li class={field.Type.toLowerCase()} data-mark={MARKS[field.Type]}>
      <span>{field.Name}: </span>
      {field.Type !== "Added" && <del>{shown(field.Name, field.Old)}</del>}
      {field.Type === "Edited" && " → "}
      {field.Type !== "Deleted" && <ins>{shown(field.Name, field.New)}</ins>}{" "}
      <Annotations of={field} />
    </li>
  );
}

function Contents({ diff }: { diff: Diff }) {
  const blocks = (kind: string, list?: Diff[]) =>
    list?.filter(isChange).map((block, index) => <Block key={index} kind={kind} diff={block} />);
  return (
    <ul>
      {diff.Fields.filter(isChange).map((field, index) => (
        <FieldLine key={index} field={field} />
      ))}
      {blocks("", diff.Objects)}
      {blocks("group ", diff.TaskGroups)}
      {blocks("task ", diff.Tasks)}
    </ul>
  );
}

/** A whole group or task that comes or goes is mostly defaults, so it starts folded. */
function Block({ kind, diff }: { kind: string; diff: Diff }) {
  return (
    <li class={diff.Type.toLowerCase()} data-mark={MARKS[diff.Type]}>
      <details open={!kind || diff.Type === "Edited"}>
        <summary>
          {kind}
          <b>{diff.Name}</b> <Annotations of={diff} />
        </summary>
        <Contents diff={diff} />
      </details>
    </li>
  );
}

export function JobDiff({ diff }: { diff: Diff }) {
  if (!isChange(diff)) return <p class="muted">The definition is the same.</p>;
  return (
    <div class="diff">
      <Contents diff={diff} />
    </div>
  );
}
