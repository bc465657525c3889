import { endpoint } from "../../api/http";
import { type Premise, premiseAbout } from "../../api/premise";
import type { NodeStub } from "../../api/types";

export function nodePremise(node: NodeStub, factsOf: (node: NodeStub) => unknown): Premise {
  return premiseAbout(`The node ${node.Name}`, endpoint(["node", node.ID]), node, factsOf);
}

/** Nobody else has begun, changed or ended a drain of it. */
export function drainPremise(node: NodeStub): Premise {
  return nodePremise(node, ({ DrainStrategy }) => DrainStrategy);
}
