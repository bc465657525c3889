import { useState } from "preact/hooks";
import { endpoint, put } from "../../api/http";
import { useRights } from "../../api/rights";
import type { NodeStub, Taint } from "../../api/types";
import { Tag } from "../../components/Badge";
import { Confirm } from "../../components/Confirm";
import { Opener } from "../../components/Dialog";
import { Select, TextField } from "../../components/Fields";
import { Card } from "../../components/Layout";
import { Note } from "../../components/States";
import { Relative } from "../../components/Time";
import { nodePremise } from "./premises";
import { isAutomatic, OUT_OF_SERVICE, taintText, withoutPrefix } from "./state";

interface Props {
  node: NodeStub;
}

const EFFECTS = new Map([
  ["PreferNoSchedule", "New work comes here only if no other node has room."],
  ["NoSchedule", "New work is kept off unless it tolerates this. What is here stays."],
  ["NoExecute", "All work here that does not tolerate this is evicted, whatever its budget."],
]);

const change = (node: NodeStub, body: object) => put(endpoint(["node", node.ID, "taints"]), body);

/** A node has at most one taint of each key and effect. */
function taintLike({ Key, Effect }: Pick<Taint, "Key" | "Effect">, node: NodeStub) {
  return node.Taints.find((each) => each.Key === Key && each.Effect === Effect);
}

/** The others come and go with the node's condition. */
const manualTaintsOf = ({ Taints }: NodeStub) => Taints.filter((taint) => !isAutomatic(taint));

export function TaintTags({ taints }: { taints: string[] }) {
  if (taints.length === 0) return null;
  return (
    <span class="tags">
      {taints.map((taint) => (
        <Tag key={taint} tone={taint.endsWith(":NoExecute") ? "bad" : "warn"}>
          {withoutPrefix(taint)}
        </Tag>
      ))}
    </span>
  );
}

function AddDialog({ node }: Props) {
  const [key, setKey] = useState("");
  const [value, setValue] = useState("");
  const [effect, setEffect] = useState("NoSchedule");
  const taint = { Key: key.trim(), Value: value.trim(), Effect: effect };
  const evicts = effect === "NoExecute";
  const replaced = taintLike(taint, node);
  return (
    <Confirm
      title={`Taint ${node.Name}`}
      verb={evicts ? "Taint and evict" : "Taint"}
      danger={evicts}
      startsInField
      done={`Added ${taintText(taint)}`}
      premise={nodePremise(node, manualTaintsOf)}
      action={() => change(node, { Add: [taint] })}
    >
      <TextField label="Key" required autofocus value={key} onChange={setKey} />
      <TextField label="Value" placeholder="optional" value={value} onChange={setValue} />
      <Select label="Effect" value={effect} onChange={setEffect} options={[...EFFECTS.keys()]} />
      {evicts ? <Note tone="warn">{EFFECTS.get(effect)}</Note> : <p>{EFFECTS.get(effect)}</p>}
      {evicts && taint.Key === OUT_OF_SERVICE && (
        <Note tone="warn">
          If the node is unhealthy, its work is lost at once, and replaced. If the machine is only
          cut off, that work may run on beside its replacements.
        </Note>
      )}
      {replaced && replaced.Value !== taint.Value && (
        <Note tone="warn">This replaces {taintText(replaced)}.</Note>
      )}
    </Confirm>
  );
}

function RemoveDialog({ node, taint }: Props & { taint: Taint }) {
  return (
    <Confirm
      title={`Remove ${taintText(taint)}?`}
      verb="Remove taint"
      done={`Removed ${taintText(taint)}`}
      premise={nodePremise(node, (each) => taintLike(taint, each))}
      action={() => change(node, { Remove: [`${taint.Key}:${taint.Effect}`] })}
    >
      <p>Work that it keeps off {node.Name} may then be placed there.</p>
    </Confirm>
  );
}

export function TaintsCard({ node }: Props) {
  const mayWrite = useRights().mayNodes("write");
  return (
    <Card
      title="Taints"
      aside={
        mayWrite && (
          <Opener label="Add taint" class="small">
            <AddDialog node={node} />
          </Opener>
        )
      }
    >
      {node.Taints.length === 0 && <p class="muted">None</p>}
      {node.Taints.map((taint) => (
        <div key={taintText(taint)} class="taint">
          <div>
            <code>{taintText(taint)}</code>
            <small>
              added <Relative at={taint.TimeAdded} />
            </small>
          </div>
          {mayWrite && !isAutomatic(taint) && (
            <Opener label="Remove" class="small">
              <RemoveDialog node={node} taint={taint} />
            </Opener>
          )}
        </div>
      ))}
    </Card>
  );
}
