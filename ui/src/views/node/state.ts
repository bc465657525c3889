import type { MapNode, NodeStub, Taint } from "../../api/types";

export type NodeState = "down" | "not ready" | "draining" | "ineligible" | "ready";

export function stateOf(node: NodeStub): NodeState {
  if (node.Status === "down") return "down";
  if (node.StatusDescription) return "not ready";
  if (node.DrainStrategy) return "draining";
  return node.SchedulingEligibility === "eligible" ? "ready" : "ineligible";
}

export function stateOnMap(node: MapNode): NodeState {
  if (node.Status !== "ready") return node.Status;
  if (node.Draining) return "draining";
  return node.Eligible ? "ready" : "ineligible";
}

export function taintText({ Key, Value, Effect }: Omit<Taint, "TimeAdded">): string {
  return `${Key}${Value && `=${Value}`}:${Effect}`;
}

const BUILT_IN = "node.kubernetes.io/";

export const OUT_OF_SERVICE = `${BUILT_IN}out-of-service`;

/** Such a taint follows the node's condition, and cannot be removed by hand. */
export function isAutomatic({ Key }: Taint): boolean {
  return Key.startsWith(BUILT_IN) && Key !== OUT_OF_SERVICE;
}

export function withoutPrefix(taint: string): string {
  return taint.replace(BUILT_IN, "");
}
