import { allOf, anyOf, contains, equals } from "../../api/filters";
import { endpoint } from "../../api/http";
import type { NodeStub } from "../../api/types";
import { links } from "../../app/links";
import { useParameter } from "../../app/location";
import { Badge } from "../../components/Badge";
import { FilterField, Select } from "../../components/Fields";
import { Page } from "../../components/Layout";
import { Empty } from "../../components/States";
import { PagedTable } from "../../components/Table";
import { mebibytes, megahertz, shortId } from "../../lib/format";
import { stateOf, taintText } from "./state";
import { TaintTags } from "./Taints";

const STATES = new Map([
  ["ready", allOf(equals("Status", "ready"), equals("SchedulingEligibility", "eligible"))],
  ["draining", equals("Drain", "true")],
  ["ineligible", equals("SchedulingEligibility", "ineligible")],
  ["tainted", "Taints is not empty"],
  ["down", equals("Status", "down")],
]);

function sizeOf({ NodeResources: { Cpu, Memory } }: NodeStub): string {
  return `${megahertz(Cpu.CpuShares)} · ${mebibytes(Memory.MemoryMB)}`;
}

export function NodeList() {
  const [text, setText] = useParameter("name");
  const [state, setState] = useParameter("state");
  const named = anyOf(...["Name", "Zone", "Address"].map((field) => contains(field, text)));
  const filter = allOf(named, STATES.get(state) ?? "");
  return (
    <Page title="Nodes">
      <div class="toolbar">
        <FilterField label="Filter by name, zone or address" value={text} onChange={setText} />
        <Select
          label="State"
          value={state}
          onChange={setState}
          options={[["", "Any state"], ...STATES.keys()]}
        />
      </div>
      <div class="card">
        <PagedTable<NodeStub>
          label="Nodes"
          url={endpoint(["nodes"], { filter, sort: "name" })}
          pace="watch"
          empty={<Empty icon="node" title={filter ? "No node matches" : "No node has joined"} />}
          keyOf={(node) => node.ID}
          columns={[
            {
              title: "Node",
              cell: (node) => (
                <>
                  <a href={links.node(node.ID)}>{node.Name}</a>
                  <small class="id">{shortId(node.ID)}</small>
                </>
              ),
            },
            { title: "State", cell: (node) => <Badge state={stateOf(node)} /> },
            { title: "Zone", cell: (node) => node.Zone },
            { title: "Pool", minor: true, cell: (node) => node.NodePool },
            { title: "Size", minor: true, cell: sizeOf },
            {
              title: "Taints",
              minor: true,
              cell: (node) => <TaintTags taints={node.Taints.map(taintText)} />,
            },
          ]}
        />
      </div>
    </Page>
  );
}
