import { useRef, useState } from "preact/hooks";
import { duration, timeOfDay } from "../lib/format";
import { useWidth } from "../lib/hooks";

export interface Point {
  time: number;
  value: number;
}

interface Props {
  label: string;
  points: Point[];
  /** What has been allotted, which is drawn as a line. */
  limit: number;
  format: (value: number) => string;
}

const HEIGHT = 140;
const LEAST_SPAN = 30_000;
/** No line is drawn across a longer gap, as when the tab was hidden. */
const LONGEST_GAP = 10_000;

function unbrokenRuns(points: Point[]): Point[][] {
  const runs: Point[][] = [];
  for (const point of points) {
    const run = runs.at(-1);
    if (run && point.time - (run.at(-1)?.time ?? 0) <= LONGEST_GAP) run.push(point);
    else runs.push([point]);
  }
  return runs;
}

export function Chart({ label, points, limit, format }: Props) {
  const ref = useRef<HTMLElement>(null);
  const width = useWidth(ref);
  const [pointerX, setPointerX] = useState<number | null>(null);
  const end = points.at(-1)?.time ?? 0;
  const span = Math.max(end - (points[0]?.time ?? 0), LEAST_SPAN);
  const top = Math.max(limit, ...points.map(({ value }) => value), 1) * 1.2;
  const x = ({ time }: Point) => (width - 4) * (1 - (end - time) / span);
  const y = (value: number) => HEIGHT * (1 - value / top);
  const pointed = pointerX === null ? undefined : points.find((point) => x(point) >= pointerX);
  const marked = pointed ?? points.at(-1);
  return (
    <figure ref={ref} class="chart" aria-label={label}>
      <figcaption>
        <span>{label}</span>
        <b>{marked ? format(marked.value) : "–"}</b>
        <small>{pointed ? `at ${timeOfDay(pointed.time)}` : `of ${format(limit)}`}</small>
      </figcaption>
      <svg
        height={HEIGHT}
        aria-hidden="true"
        onPointerMove={(event) => setPointerX(event.offsetX)}
        onPointerLeave={() => setPointerX(null)}
      >
        <path class="limit" d={`M0 ${y(limit)}H${width}`} />
        <text y={y(limit) - 5}>allotted</text>
        {unbrokenRuns(points).map((run, index) => {
          const line = run.map((point) => `${x(point)} ${y(point.value)}`).join("L");
          return (
            <g key={index}>
              <path class="area" d={`M${line}V${HEIGHT}H${Math.min(...run.map(x))}Z`} />
              <path class="line" d={`M${line}`} />
            </g>
          );
        })}
        {marked && <circle cx={x(marked)} cy={y(marked.value)} r="3.5" />}
      </svg>
      <div class="chart-axis">
        <span>{duration(span)} ago</span>
        <span>now</span>
      </div>
    </figure>
  );
}
