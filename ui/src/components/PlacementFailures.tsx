import type { Evaluation, PlacementFailure } from "../api/types";
import { count } from "../lib/format";
import { NodeLink } from "./Links";
import { LongTable } from "./Table";

function causesOf(failure: PlacementFailure): string[] {
  if (failure.NodesInPool === 0) return ["Its node pool has no nodes."];
  const { NodesEvaluated: tried, NodesInPool: all } = failure;
  const each = (counts: Record<string, number>, verb: string) =>
    Object.entries(counts).map(([what, nodes]) => `${count(nodes, "node")} ${verb} ${what}`);
  return [
    ...(tried < all ? [`${count(all - tried, "node")} not available to it`] : []),
    ...each(failure.ConstraintFiltered, "ruled out by"),
    ...each(failure.DimensionExhausted, "short of"),
  ];
}

export function PlacementFailures({ failures }: { failures: Evaluation["FailedTGAllocs"] }) {
  return (
    <>
      {Object.entries(failures ?? {}).map(([group, failure]) => (
        <div key={group} class="placement">
          <p>
            <b>{count(failure.CoalescedFailures + 1, "allocation")}</b> of <b>{group}</b> cannot be
            placed
          </p>
          <ul class="bullets">
            {causesOf(failure).map((cause) => (
              <li key={cause}>{cause}</li>
            ))}
          </ul>
          {failure.Nodes.length > 0 && (
            <div class="inset">
              <LongTable
                label={`Nearest misses of ${group}`}
                rows={failure.Nodes}
                perPage={5}
                keyOf={(node) => node.NodeID}
                columns={[
                  {
                    title: "Node",
                    cell: (node) => <NodeLink id={node.NodeID} name={node.NodeName} />,
                  },
                  { title: "Why not", cell: (node) => node.Reason },
                ]}
              />
            </div>
          )}
        </div>
      ))}
    </>
  );
}
