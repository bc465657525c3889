import type { JobSet } from "../../api/manifest";
import type { ChildJob } from "../../api/types";
import { Badge, toneOf } from "../../components/Badge";
import { classes, number } from "../../lib/format";
import { type Dependency, layOut, type Vertex } from "./layout";

const BOX = { width: 168, height: 76 };
const GAP = { x: 72, y: 28 };
/** A replicated job shows the first of these that any of its jobs is in. */
const WORST_FIRST =
  "Failed Restarting Pending Active Waiting Ready Suspended Stopped Skipped Succeeded".split(" ");

const leftOf = ({ column }: Vertex) => column * (BOX.width + GAP.x);
const topOf = ({ row }: Vertex) => row * (BOX.height + GAP.y);

function isMet({ status }: Dependency, jobs: ChildJob[]): boolean {
  return jobs.every(
    ({ state }) => state === "Succeeded" || (status === "Ready" && state === status),
  );
}

/** One that skips a column runs along the gap below its source's row, and so behind no box. */
function pathOf(from: Vertex, to: Vertex): string {
  const [x1, x2] = [leftOf(from) + BOX.width, leftOf(to) - 2];
  const [y1, y2] = [topOf(from) + BOX.height / 2, topOf(to) + BOX.height / 2];
  const bendTo = (xa: number, ya: number, xb: number, yb: number) =>
    `C${(xa + xb) / 2} ${ya} ${(xa + xb) / 2} ${yb} ${xb} ${yb}`;
  if (to.column === from.column + 1) return `M${x1} ${y1}${bendTo(x1, y1, x2, y2)}`;
  const lane = y1 + (BOX.height + GAP.y) / 2;
  const [enter, leave] = [x1 + GAP.x, x2 - GAP.x];
  return `M${x1} ${y1}${bendTo(x1, y1, enter, lane)}H${leave}${bendTo(leave, lane, x2, y2)}`;
}

function Box({ vertex, jobs }: { vertex: Vertex; jobs: ChildJob[] }) {
  const state = WORST_FIRST.find((each) => jobs.some((job) => job.state === each)) ?? "Skipped";
  const succeeded = jobs.filter((job) => job.state === "Succeeded").length;
  const needs = vertex.dependencies.map(({ name, status }) => `${name} is ${status.toLowerCase()}`);
  return (
    <li
      class={`vertex ${toneOf(state)}`}
      style={{ left: leftOf(vertex), top: topOf(vertex), ...BOX }}
    >
      <b title={vertex.name}>{vertex.name}</b>
      <div class="row">
        <Badge state={state} />
        <small title="Jobs that have succeeded">
          {number(succeeded)}/{number(jobs.length)}
        </small>
      </div>
      {needs.length > 0 && <span class="unseen">Starts once {needs.join(" and ")}</span>}
    </li>
  );
}

export function Graph({ set }: { set: JobSet }) {
  const byName = layOut(set.spec);
  const vertices = [...byName.values()];
  const jobsOf = (name: string) =>
    (set.status.jobs ?? []).filter((job) => job.replicatedJob === name);
  const size = {
    width: Math.max(...vertices.map(leftOf)) + BOX.width,
    height: Math.max(...vertices.map(topOf)) + BOX.height + GAP.y / 2 + 2,
  };
  const edge = (to: Vertex, dependency: Dependency) => {
    const from = byName.get(dependency.name);
    const style = classes("edge", isMet(dependency, jobsOf(dependency.name)) && "met");
    return (
      from && (
        <g key={`${from.name} ${to.name}`} class={style}>
          <path d={pathOf(from, to)} />
          <path class="head" d={`M${leftOf(to) - 1} ${topOf(to) + BOX.height / 2}l-7-4v8z`} />
          {dependency.status === "Ready" && (
            <text x={leftOf(to) - 10} y={topOf(to) + BOX.height / 2 - 8}>
              if ready
            </text>
          )}
        </g>
      )
    );
  };
  return (
    <div class="graph" tabIndex={0} role="group" aria-label="Dependency graph">
      <div style={size}>
        <svg {...size} aria-hidden="true">
          {vertices.flatMap((to) => to.dependencies.map((dependency) => edge(to, dependency)))}
        </svg>
        <ul>
          {vertices.map((vertex) => (
            <Box key={vertex.name} vertex={vertex} jobs={jobsOf(vertex.name)} />
          ))}
        </ul>
      </div>
    </div>
  );
}
