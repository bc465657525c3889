import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Move } from "../../api/types";

interface Arrow {
  move: Move;
  curve: string;
}

function curveBetween(from: DOMRect, to: DOMRect, origin: DOMRect): string {
  const centre = ({ x, y, width, height }: DOMRect) =>
    [x + width / 2 - origin.x, y + height / 2 - origin.y] as const;
  const [[x1, y1], [x2, y2]] = [centre(from), centre(to)];
  const bend = Math.min(0.25, 60 / Math.hypot(x2 - x1, y2 - y1)) * (x2 < x1 ? -1 : 1);
  const [bendX, bendY] = [(x1 + x2) / 2 + (y2 - y1) * bend, (y1 + y2) / 2 - (x2 - x1) * bend];
  // It stops short, so that its head does not cover what it points at.
  const short = 9 / Math.hypot(x2 - bendX, y2 - bendY);
  return `M${x1} ${y1}Q${bendX} ${bendY} ${x2 - (x2 - bendX) * short} ${y2 - (y2 - bendY) * short}`;
}

/** Lies over its parent, and joins the elements there whose `data-place` a move names. */
export function MoveArrows({ moves }: { moves: Move[] }) {
  const ref = useRef<SVGSVGElement>(null);
  const [arrows, setArrows] = useState<Arrow[]>([]);
  useLayoutEffect(() => {
    const area = ref.current?.parentElement;
    if (!area) return undefined;
    const boxOf = (allocation: string, node: string) => {
      const find = (id: string) => area.querySelector(`[data-place="${CSS.escape(id)}"]`);
      return (find(allocation) ?? find(node))?.getBoundingClientRect();
    };
    const measure = () => {
      const origin = area.getBoundingClientRect();
      const drawn = moves.flatMap((move) => {
        const [from, to] = [boxOf(move.AllocID, move.From), boxOf(move.NextID, move.To)];
        return from && to && move.From !== move.To
          ? [{ move, curve: curveBetween(from, to, origin) }]
          : [];
      });
      setArrows(drawn);
    };
    const observer = new ResizeObserver(measure); // It also calls once at the start.
    observer.observe(area);
    return () => observer.disconnect();
  }, [moves]);
  return (
    <svg ref={ref} class="arrows" aria-hidden="true">
      <marker
        id="arrowhead"
        viewBox="0 0 8 8"
        refX="6"
        refY="4"
        markerWidth="5"
        markerHeight="5"
        orient="auto"
      >
        <path d="M0 0 8 4 0 8Z" />
      </marker>
      {arrows.map(({ move, curve }) => (
        <path key={move.AllocID} class="move" d={curve} marker-end="url(#arrowhead)" />
      ))}
    </svg>
  );
}
