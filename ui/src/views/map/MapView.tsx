import { useCallback, useMemo } from "preact/hooks";
import { endpoint } from "../../api/http";
import { useApi } from "../../api/live";
import type { ClusterMap, MapNode, MapZone } from "../../api/types";
import { links } from "../../app/links";
import { useParameter } from "../../app/location";
import { Badge } from "../../components/Badge";
import { FilterField } from "../../components/Fields";
import { Page } from "../../components/Layout";
import { useWhy, WhyCard } from "../../components/Reasons";
import { Empty, Loaded, Unread } from "../../components/States";
import { classes, count, sum } from "../../lib/format";
import type { Lens } from "./lens";
import { MoveArrows } from "./MoveArrows";
import { NodeField } from "./NodeField";
import { NodeTile } from "./NodeTile";
import { Legend, MovesPanel, NodePanel } from "./Panels";

/** Beyond this many nodes each is a square, and only the ends of an arrow get a tile as well. */
const MOST_TILES = 150;
/** More would only hide the map. */
const MOST_ARROWS = 24;

const naturally = new Intl.Collator("en", { numeric: true });

interface ZoneProps {
  zone: MapZone;
  /** On a dense map, the nodes that get a tile. */
  featured?: Set<string>;
  lens: Lens;
}

function ZoneArea({ zone: { Name, State, Nodes }, featured, lens }: ZoneProps) {
  const nodes = useMemo(() => Nodes.toSorted((a, b) => naturally.compare(a.Name, b.Name)), [Nodes]);
  const tiled = featured ? nodes.filter(({ ID }) => featured.has(ID)) : nodes;
  return (
    <section class="zone" aria-label={`Zone ${Name}`}>
      <header>
        <h2>
          <a href={links.map({ zone: Name })}>{Name}</a>
        </h2>
        {State !== "Normal" && <Badge state={State} />}
        <small>
          {count(nodes.length, "node")} ·{" "}
          {count(sum(nodes.map(({ Count }) => Count)), "allocation")}
        </small>
      </header>
      {tiled.length > 0 && (
        <ul class="tiles">
          {tiled.map((node) => (
            <NodeTile key={node.ID} node={node} lens={lens} />
          ))}
        </ul>
      )}
      {featured && <NodeField zone={Name} nodes={nodes} lens={lens} />}
    </section>
  );
}

function troubledFirst(zones: MapZone[]): MapZone[] {
  return zones.toSorted((a, b) => Number(a.State === "Normal") - Number(b.State === "Normal"));
}

function useDerived(map: ClusterMap) {
  return useMemo(() => {
    const nodes = new Map<string, MapNode>();
    for (const zone of map.Zones) for (const node of zone.Nodes) nodes.set(node.ID, node);
    const moves = map.Moves.toSorted((a, b) => Number(!a.To) - Number(!b.To));
    const arrows = moves.filter(({ To }) => To).slice(0, MOST_ARROWS);
    const ends = [
      ...arrows.map(({ To }) => To),
      ...moves.slice(0, MOST_ARROWS).map(({ From }) => From),
    ];
    const featured = nodes.size > MOST_TILES ? new Set(ends) : undefined;
    return {
      nodes,
      moves,
      arrows,
      featured,
      leaving: new Set(moves.map(({ AllocID }) => AllocID)),
    };
  }, [map]);
}

function Picture({ map }: { map: ClusterMap }) {
  const [selected, select] = useParameter("node");
  const [highlight, setHighlight] = useParameter("highlight");
  const { nodes, moves, arrows, featured, leaving } = useDerived(map);
  const matches = useCallback(
    (name: string) => name.toLowerCase().includes(highlight.toLowerCase()),
    [highlight],
  );
  if (nodes.size === 0) return <Empty icon="node" title="No node has joined" />;
  const lens = { nodeCount: nodes.size, selected, select, matches, leaving };
  const node = nodes.get(selected);
  return (
    <>
      <div class="toolbar">
        <FilterField
          label={map.Detailed ? "Highlight a job or node" : "Highlight a node"}
          value={highlight}
          onChange={setHighlight}
        />
        <Legend isDense={featured !== undefined} />
      </div>
      <div class={classes((node ?? moves[0]) && "columns")}>
        <div class="map">
          {troubledFirst(map.Zones).map((zone) => (
            <ZoneArea key={zone.Name} zone={zone} featured={featured} lens={lens} />
          ))}
          <MoveArrows moves={arrows} />
        </div>
        <div class="stack map-side">
          {node && <NodePanel node={node} onClose={() => select("")} />}
          {moves.length > 0 && <MovesPanel moves={moves} nodes={nodes} />}
        </div>
      </div>
    </>
  );
}

export function MapView() {
  const [zone] = useParameter("zone");
  const reading = useApi<ClusterMap>(endpoint(["map"], { zone }), "watch");
  const why = useWhy("zone", zone);
  return (
    <Page title={zone || "Map"} crumbs={zone ? [{ label: "Map", href: links.map() }] : []}>
      <Unread what="What it waits for" reading={why} />
      <WhyCard reasons={why.isStale ? [] : why.data?.Reasons} />
      <Loaded reading={reading}>{(map) => <Picture map={map} />}</Loaded>
    </Page>
  );
}
