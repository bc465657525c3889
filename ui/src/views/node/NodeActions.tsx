import { useState } from "preact/hooks";
import { endpoint, put } from "../../api/http";
import { useRights } from "../../api/rights";
import type { NodeStub } from "../../api/types";
import { links } from "../../app/links";
import { ActionButton } from "../../components/ActionButton";
import { Confirm } from "../../components/Confirm";
import { Opener } from "../../components/Dialog";
import { Checkbox } from "../../components/Fields";
import { DrainDialog } from "./DrainDialog";
import { drainPremise, nodePremise } from "./premises";

interface Props {
  node: NodeStub;
}

function CallOffDialog({ node }: Props) {
  const [isEligible, setEligible] = useState(true);
  return (
    <Confirm
      title={`Call off the drain of ${node.Name}?`}
      verb="Call off drain"
      done="The drain is called off"
      premise={drainPremise(node)}
      action={() =>
        put(endpoint(["node", node.ID, "drain"]), { DrainSpec: null, MarkEligible: isEligible })
      }
    >
      <p>Stops that are under way go on. A replacement that runs beside its original is stopped.</p>
      <Checkbox label="Let it take work again" value={isEligible} onChange={setEligible} />
    </Confirm>
  );
}

function PurgeDialog({ node }: Props) {
  return (
    <Confirm
      title={`Purge ${node.Name}?`}
      verb="Purge"
      danger
      done={`Purged ${node.Name}`}
      leadsTo={links.nodes}
      premise={nodePremise(node, ({ Status }) => Status)}
      action={() => put(endpoint(["node", node.ID, "purge"]), {})}
    >
      <p>
        Its allocations are lost at once, and replaced. If the machine is only cut off, they may run
        on beside their replacements.
      </p>
    </Confirm>
  );
}

export function NodeActions({ node }: Props) {
  if (!useRights().mayNodes("write")) return null;
  const next = node.SchedulingEligibility === "eligible" ? "ineligible" : "eligible";
  return (
    <>
      {node.DrainStrategy && (
        <Opener label="Call off drain">
          <CallOffDialog node={node} />
        </Opener>
      )}
      {!node.DrainStrategy && (
        <ActionButton
          label={`Make ${next}`}
          done={`${node.Name} is ${next}`}
          action={() => put(endpoint(["node", node.ID, "eligibility"]), { Eligibility: next })}
        />
      )}
      <Opener label={node.DrainStrategy ? "Change drain" : "Drain"} class="danger">
        <DrainDialog node={node} />
      </Opener>
      {node.Status === "down" && (
        <Opener label="Purge" class="danger">
          <PurgeDialog node={node} />
        </Opener>
      )}
    </>
  );
}
