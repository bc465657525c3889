import { endpoint } from "../../api/http";
import type { AllocationStub, MapNode, Move } from "../../api/types";
import { links } from "../../app/links";
import { Badge } from "../../components/Badge";
import { Meter } from "../../components/Bars";
import { Icon } from "../../components/Icon";
import { Card } from "../../components/Layout";
import { Loaded } from "../../components/States";
import { usePage } from "../../components/Table";
import { count, number } from "../../lib/format";
import { stateOf } from "../allocation/state";
import { stateOnMap } from "../node/state";
import { TaintTags } from "../node/Taints";

function NodeAllocations({ node }: { node: string }) {
  const { reading, pager } = usePage<AllocationStub>({
    url: endpoint(["node", node, "allocations"], { status: "pending,running,unknown" }),
    perPage: 15,
  });
  return (
    <Loaded reading={reading}>
      {(allocations) => (
        <>
          <ul class="listing">
            {allocations.map((allocation) => (
              <li key={allocation.ID}>
                <a href={links.allocation(allocation.ID)}>{allocation.Name}</a>
                <Badge state={stateOf(allocation)} />
              </li>
            ))}
          </ul>
          {pager}
        </>
      )}
    </Loaded>
  );
}

export function NodePanel({ node, onClose }: { node: MapNode; onClose: () => void }) {
  return (
    <Card
      title={node.Name}
      class="node-panel"
      aside={
        <>
          <Badge state={stateOnMap(node)} />
          <button class="plain" aria-label="Close" onClick={onClose}>
            <Icon name="close" />
          </button>
        </>
      }
    >
      <Meter label="CPU" percent={node.CPU} />
      <Meter label="Memory" percent={node.Memory} />
      <TaintTags taints={node.Taints} />
      <h3>{count(node.Count, "allocation")}</h3>
      <NodeAllocations key={node.ID} node={node.ID} />
      <a class="button" href={links.node(node.ID)}>
        Open node
      </a>
    </Card>
  );
}

const MOST_LISTED = 30;

export function MovesPanel({ moves, nodes }: { moves: Move[]; nodes: Map<string, MapNode> }) {
  const nameOf = (id: string) => nodes.get(id)?.Name ?? "another zone";
  return (
    <Card title="Moves" aside={<small>{number(moves.length)}</small>}>
      <ul class="listing">
        {moves.slice(0, MOST_LISTED).map(({ AllocID, Name, From, To, State }) => (
          <li key={AllocID}>
            <div>
              <a href={links.allocation(AllocID)}>{Name}</a>
              <small>{To ? `${nameOf(From)} → ${nameOf(To)}` : `on ${nameOf(From)}`}</small>
            </div>
            <Badge state={State} tone={State === "waiting" ? "calm" : undefined} />
          </li>
        ))}
      </ul>
      {moves.length > MOST_LISTED && <small>and {number(moves.length - MOST_LISTED)} more</small>}
    </Card>
  );
}

const CELL_KEYS = ["running", "starting", "leaving", "stopping", "unknown"];
const NODE_KEYS = ["tainted", "draining", "ineligible", "down"];

export function Legend({ isDense }: { isDense: boolean }) {
  return (
    <ul class="map-legend" aria-label="Legend">
      {isDense && (
        <li>
          Each square is a node: idle
          {[0, 1, 2, 3, 4].map((level) => (
            <span key={level} class={`swatch load-${level}`} />
          ))}
          full
        </li>
      )}
      {(isDense ? NODE_KEYS : CELL_KEYS).map((key) => (
        <li key={key}>
          <span class={`${isDense ? "swatch" : "cell"} ${key}`} />
          {key}
        </li>
      ))}
    </ul>
  );
}
