import type { MapAllocation, MapNode } from "../../api/types";
import { links } from "../../app/links";
import { Badge, toneOf } from "../../components/Badge";
import { classes, count, number } from "../../lib/format";
import { stateOnMap } from "../node/state";
import { TaintTags } from "../node/Taints";
import type { Lens } from "./lens";

const MOST_CELLS = 60;
const MOST_TAINTS = 2;

function Cell({ allocation, lens }: { allocation: MapAllocation; lens: Lens }) {
  const { ID, Name, State } = allocation;
  // The keyboard reaches these through the node's panel: a stop for each would be thousands.
  return (
    <a
      class={classes(
        "cell",
        State,
        lens.leaving.has(ID) && "leaving",
        !lens.matches(Name) && "dim",
      )}
      href={links.allocation(ID)}
      title={`${Name}: ${State}`}
      data-place={ID}
      tabIndex={-1}
    />
  );
}

function Cells({ node, lens }: { node: MapNode; lens: Lens }) {
  const listed = node.Allocations.slice(0, MOST_CELLS);
  const unnamed = listed.length === 0 ? Math.min(node.Count, MOST_CELLS) : 0;
  const more = node.Count - listed.length - unnamed;
  const own = lens.matches(node.Name) ? { ...lens, matches: () => true } : lens;
  return (
    <div class="cells">
      {listed.map((allocation) => (
        <Cell key={allocation.ID} allocation={allocation} lens={own} />
      ))}
      {Array.from({ length: unnamed }, (_, index) => (
        <span key={index} class="cell" />
      ))}
      {more > 0 && <small>+{number(more)}</small>}
      {node.Count === 0 && <small>empty</small>}
    </div>
  );
}

function Load({ label, percent }: { label: string; percent: number }) {
  return (
    <span class="load" title={`${label}: ${percent}% allotted`}>
      {label}
      <span class="bar">
        <span class="busy" style={{ width: `${Math.min(percent, 100)}%`, minWidth: 0 }} />
      </span>
    </span>
  );
}

export function NodeTile({ node, lens }: { node: MapNode; lens: Lens }) {
  const state = stateOnMap(node);
  const isSelected = lens.selected === node.ID;
  const moreTaints = node.Taints.length - MOST_TAINTS;
  return (
    <li class={classes("tile", toneOf(state), isSelected && "selected")} data-place={node.ID}>
      <header>
        <button
          aria-pressed={isSelected}
          aria-label={`${node.Name}, ${state}, ${count(node.Count, "allocation")}`}
          title={node.Name}
          onClick={() => lens.select(isSelected ? "" : node.ID)}
        >
          {node.Name}
        </button>
        {state !== "ready" && <Badge state={state} />}
      </header>
      <Cells node={node} lens={lens} />
      <TaintTags taints={node.Taints.slice(0, MOST_TAINTS)} />
      {moreTaints > 0 && <small>and {count(moreTaints, "more taint")}</small>}
      <footer>
        <Load label="CPU" percent={node.CPU} />
        <Load label="Mem" percent={node.Memory} />
      </footer>
    </li>
  );
}
