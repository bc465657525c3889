// Lays a set's replicated jobs out in columns, each to the right of all that it depends on.
import type { JobSetSpec } from "../../api/manifest";

export interface Dependency {
  name: string;
  /** "Ready" or "Complete". */
  status: string;
}

export interface Vertex {
  name: string;
  dependencies: Dependency[];
  column: number;
  row: number;
}

function dependenciesOf(spec: JobSetSpec, index: number): Dependency[] {
  const previous = spec.replicatedJobs[index - 1];
  // It waits for all earlier ones, which follows from a chain.
  if (spec.startupPolicy?.startupPolicyOrder === "InOrder" && previous)
    return [{ name: previous.name, status: "Ready" }];
  const named = spec.replicatedJobs[index]?.dependsOn ?? [];
  return named.map(({ name, status }) => ({ name, status: status ?? "Complete" }));
}

/** The server refuses a cycle. */
export function layOut(spec: JobSetSpec): Map<string, Vertex> {
  const needs = new Map(
    spec.replicatedJobs.map(({ name }, index) => [name, dependenciesOf(spec, index)]),
  );
  const vertices = new Map<string, Vertex>();
  const heights: number[] = [];
  const place = (name: string): Vertex => {
    const placed = vertices.get(name);
    if (placed) return placed;
    const dependencies = needs.get(name) ?? [];
    const column = Math.max(-1, ...dependencies.map((each) => place(each.name).column)) + 1;
    const vertex = { name, dependencies, column, row: heights[column] ?? 0 };
    heights[column] = vertex.row + 1;
    vertices.set(name, vertex);
    return vertex;
  };
  for (const name of needs.keys()) place(name);
  return vertices;
}
