import { endpoint } from "../../api/http";
import { type Reading, useApi } from "../../api/live";
import type { ClusterMap, Node as ClusterNode, Why } from "../../api/types";
import { links } from "../../app/links";
import { Badge, Tag } from "../../components/Badge";
import { Meter } from "../../components/Bars";
import { Copyable } from "../../components/Copy";
import { Events } from "../../components/Events";
import { Card, Columns, Facts, Page, PairsCard } from "../../components/Layout";
import { useWhy, WhyCard } from "../../components/Reasons";
import { Loaded, Note, Unread } from "../../components/States";
import { Relative } from "../../components/Time";
import { duration, mebibytes, megahertz, millis, shortId } from "../../lib/format";
import { AllocationTable, useStatusFilter } from "../allocation/AllocationTable";
import { NodeActions } from "./NodeActions";
import { stateOf } from "./state";
import { TaintsCard } from "./Taints";

interface Props {
  node: ClusterNode;
}

function Allotted({ node }: Props) {
  const map = useApi<ClusterMap>(endpoint(["map"], { node: node.ID }));
  const load = map.data?.Zones[0]?.Nodes[0];
  const { Cpu, Memory } = node.NodeResources;
  if (!load) return <Unread what="Its capacity" reading={map} />;
  return (
    <Card title="Capacity" aside={<small>allotted</small>}>
      <Meter label="CPU" percent={load.CPU} detail={megahertz(Cpu.CpuShares)} />
      <Meter label="Memory" percent={load.Memory} detail={mebibytes(Memory.MemoryMB)} />
    </Card>
  );
}

function Details({ node }: Props) {
  const drivers = Object.entries(node.Drivers).map(([name, driver]) => (
    <span key={name} title={driver.HealthDescription}>
      <Tag tone={driver.Healthy ? "calm" : "bad"}>
        {driver.Healthy ? name : `${name}: unhealthy`}
      </Tag>
    </span>
  ));
  return (
    <Card title="Details">
      <Facts
        facts={{
          Zone: <a href={links.map({ zone: node.Zone, node: node.ID })}>{node.Zone}</a>,
          Address: node.Address,
          Pool: node.NodePool,
          Class: node.NodeClass,
          Instance: node.InstanceID,
          Eligibility: node.SchedulingEligibility,
          "Longest grace": duration(millis(node.MaxKillTimeout)),
          "Last drain": node.LastDrain && !node.DrainStrategy && (
            <>
              {node.LastDrain.Status} <Relative at={node.LastDrain.UpdatedAt} />
            </>
          ),
          Drivers: drivers.length > 0 && <span class="tags">{drivers}</span>,
          ID: <Copyable text={node.ID} label="the id" />,
        }}
      />
    </Card>
  );
}

function Draining({ node }: Props) {
  const drain = node.DrainStrategy;
  if (!drain) return null;
  return (
    <Note tone="warn">
      The drain began <Relative at={drain.StartedAt} />
      {drain.ForceDeadline && (
        <>
          , and its deadline is <Relative at={drain.ForceDeadline} />
        </>
      )}
      . <a href={links.map({ node: node.ID })}>Watch its moves on the map</a>
    </Note>
  );
}

function NodePage({ node, why }: Props & { why: Reading<Why> }) {
  const [status, statusSelect] = useStatusFilter();
  return (
    <Page
      title={node.Name}
      crumbs={[{ label: "Nodes", href: links.nodes }]}
      badges={
        <>
          <span class="id muted">{shortId(node.ID)}</span>
          <Badge state={stateOf(node)} />
        </>
      }
      actions={<NodeActions node={node} />}
    >
      <Columns
        side={
          <>
            <Allotted node={node} />
            <TaintsCard node={node} />
            <Details node={node} />
            <PairsCard title="Meta" pairs={node.Meta} />
          </>
        }
      >
        <Draining node={node} />
        <Unread what="What it waits for" reading={why} />
        <WhyCard reasons={why.data?.Reasons} />
        <Card title="Allocations" flush aside={<div class="toolbar">{statusSelect}</div>}>
          <AllocationTable
            url={endpoint(["node", node.ID, "allocations"])}
            status={status}
            of="node"
            perPage={15}
          />
        </Card>
        <Card title="Events">
          <Events
            events={node.Events.map((each) => ({ at: each.Timestamp, message: each.Message }))}
          />
        </Card>
        <PairsCard title="Attributes" pairs={node.Attributes} />
      </Columns>
    </Page>
  );
}

export function NodeView({ id }: { id: string }) {
  // A node's record does not change with its allocations, and this does.
  const why = useWhy("node", id, undefined, "watch");
  return (
    <Loaded reading={useApi<ClusterNode>(endpoint(["node", id]))}>
      {(node) => <NodePage node={node} why={why} />}
    </Loaded>
  );
}
