import { useMemo, useRef, useState } from "preact/hooks";
import type { MapNode } from "../../api/types";
import { count } from "../../lib/format";
import { useWidth } from "../../lib/hooks";
import { stateOnMap } from "../node/state";
import type { Lens } from "./lens";

interface Props {
  zone: string;
  nodes: MapNode[];
  lens: Lens;
}

const GAP = 2;

function shadeOf(node: MapNode, matches: Lens["matches"]): string {
  if (!matches(node.Name) && !node.Allocations.some(({ Name }) => matches(Name))) return "dim";
  const state = stateOnMap(node);
  if (state !== "ready") return state === "not ready" ? "down" : state;
  if (node.Taints.length > 0) return "tainted";
  return `load-${Math.min(Math.ceil(Math.max(node.CPU, node.Memory) / 25), 4)}`;
}

function describe(node: MapNode): string {
  const load = `CPU ${node.CPU}%, memory ${node.Memory}%`;
  const facts = [node.Name, stateOnMap(node), count(node.Count, "allocation"), load];
  return [...facts, ...node.Taints].join(" · ");
}

/** One square a node. Thousands of elements would be slow, so each shade is a single path. */
export function NodeField({ zone, nodes, lens }: Props) {
  const ref = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const pitch = lens.nodeCount > 2000 ? 11 : 17;
  const columns = Math.max(Math.floor((useWidth(ref) + GAP) / pitch), 0);
  const { matches } = lens;

  const { squareAt, paths } = useMemo(() => {
    const side = pitch - GAP;
    const squareAt = (index: number) =>
      `M${(index % columns) * pitch} ${Math.floor(index / columns) * pitch}` +
      `h${side}v${side}h-${side}z`;
    const paths = new Map<string, string>();
    for (const [index, node] of columns > 0 ? nodes.entries() : []) {
      const shade = shadeOf(node, matches);
      paths.set(shade, (paths.get(shade) ?? "") + squareAt(index));
    }
    return { squareAt, paths };
  }, [nodes, columns, pitch, matches]);

  const indexAt = ({ offsetX, offsetY }: MouseEvent) =>
    Math.floor(offsetY / pitch) * columns + Math.min(Math.floor(offsetX / pitch), columns - 1);
  const select = (index: number) => lens.select(nodes[index]?.ID ?? "");
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (step) setPointed(Math.min(Math.max((pointed ?? 0) + step, 0), nodes.length - 1));
    else if (event.key === "Enter" || event.key === " ") select(pointed ?? 0);
    else return;
    event.preventDefault();
  };
  const selected = nodes.findIndex(({ ID }) => ID === lens.selected);
  const subject = nodes[pointed ?? selected];
  return (
    <div ref={ref} class="field-of-nodes">
      <div
        role="application"
        aria-label={`Nodes of ${zone}. Arrow keys move, and Enter selects.`}
        tabIndex={0}
        onFocus={() => setPointed(pointed ?? Math.max(selected, 0))}
        onBlur={() => setPointed(null)}
        onKeyDown={onKeyDown}
        onPointerMove={(event) => setPointed(indexAt(event))}
        onPointerLeave={() => setPointed(null)}
        onClick={(event) => select(indexAt(event))}
      >
        {columns > 0 && (
          <svg height={Math.ceil(nodes.length / columns) * pitch} aria-hidden="true">
            {[...paths].map(([shade, path]) => (
              <path key={shade} class={shade} d={path} />
            ))}
            {selected >= 0 && <path class="cursor" d={squareAt(selected)} />}
            {pointed !== null && subject && <path class="cursor" d={squareAt(pointed)} />}
          </svg>
        )}
      </div>
      <small role="status">{subject && describe(subject)}</small>
    </div>
  );
}
