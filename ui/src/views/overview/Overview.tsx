import { endpoint } from "../../api/http";
import { useApi } from "../../api/live";
import type { Overview as Summary, Zone } from "../../api/types";
import { links } from "../../app/links";
import { Badge } from "../../components/Badge";
import { Meter, PartsBar } from "../../components/Bars";
import { Card, Columns, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/States";
import { count, mebibytes, megahertz, number } from "../../lib/format";
import { RunLink } from "../run/RunLink";
import { Troubles } from "./Troubles";

function AllQuiet({ summary: { Jobs, Allocations } }: { summary: Summary }) {
  return (
    <div class="card">
      {Jobs.Pending + Jobs.Running + Jobs.Dead === 0 ? (
        <Empty icon="job" title="No jobs yet">
          Whatever waits or fails will be listed here, with its reason.
          <RunLink label="Run a job" />
        </Empty>
      ) : (
        <Empty icon="check" tone="good" title="Nothing is failing or waiting">
          {count(Allocations.Running, "allocation is", "allocations are")} running.
        </Empty>
      )}
    </div>
  );
}

const MOST_ZONES = 12;

function Zones({ zones }: { zones: Zone[] }) {
  const worstFirst = zones.toSorted(
    (a, b) => Number(b.Held) - Number(a.Held) || b.Unhealthy - a.Unhealthy,
  );
  return (
    <Card title="Zones" aside={<a href={links.map()}>Map</a>}>
      <ul class="zones">
        {worstFirst.slice(0, MOST_ZONES).map(({ Name, Nodes, Unhealthy, Held, State }) => (
          <li key={Name}>
            <a href={links.map({ zone: Name })}>{Name}</a>
            {(Held || State !== "Normal") && <Badge state={Held ? "held" : State} />}
            <small>
              {number(Nodes - Unhealthy)} of {number(Nodes)} healthy
            </small>
          </li>
        ))}
        {zones.length > MOST_ZONES && <li class="muted">and {zones.length - MOST_ZONES} more</li>}
      </ul>
    </Card>
  );
}

function Capacity({ capacity }: { capacity: NonNullable<Summary["Capacity"]> }) {
  const resources = [
    ["CPU", capacity.CPU, megahertz],
    ["Memory", capacity.MemoryMB, mebibytes],
    ["Disk", capacity.DiskMB, mebibytes],
  ] as const;
  return (
    <Card title="Capacity" aside={<small>allotted</small>}>
      {resources.map(([label, { Used, Total }, format]) => (
        <Meter
          key={label}
          label={label}
          percent={Total > 0 ? (100 * Used) / Total : 0}
          detail={`${format(Used)} of ${format(Total)}`}
        />
      ))}
    </Card>
  );
}

function Census({ summary: { Nodes, Jobs, Allocations } }: { summary: Summary }) {
  return (
    <Card title="Cluster" class="census">
      {Nodes && (
        <div>
          <a href={links.nodes}>Nodes</a>
          <PartsBar
            parts={[
              { label: "ready", amount: Nodes.Ready, tone: "good" },
              { label: "draining", amount: Nodes.Draining, tone: "warn" },
              { label: "ineligible", amount: Nodes.Ineligible, tone: "calm" },
              { label: "not ready", amount: Nodes.NotReady, tone: "bad" },
              { label: "down", amount: Nodes.Down, tone: "bad" },
            ]}
          />
        </div>
      )}
      <div>
        <a href={links.jobs}>Jobs</a>
        <PartsBar
          parts={[
            { label: "running", amount: Jobs.Running, tone: "good" },
            { label: "pending", amount: Jobs.Pending, tone: "busy" },
            { label: "dead", amount: Jobs.Dead, tone: "calm" },
          ]}
        />
      </div>
      <div>
        <a href={links.allocations}>Allocations</a>
        <PartsBar
          parts={[
            { label: "running", amount: Allocations.Running, tone: "good" },
            { label: "starting", amount: Allocations.Starting, tone: "busy" },
            { label: "unknown", amount: Allocations.Unknown, tone: "warn" },
          ]}
        />
      </div>
    </Card>
  );
}

function Report({ summary }: { summary: Summary }) {
  const { Troubles: all, MoreTroubles: more, Capacity: capacity, Zones: zones } = summary;
  return (
    <Columns
      side={
        <>
          <Census summary={summary} />
          {capacity && <Capacity capacity={capacity} />}
          {zones && zones.length > 0 && <Zones zones={zones} />}
        </>
      }
    >
      {all.length === 0 && <AllQuiet summary={summary} />}
      <Troubles title="Failing" troubles={all.filter(({ Failing }) => Failing)} />
      <Troubles title="Waiting" troubles={all.filter(({ Failing }) => !Failing)} />
      {more > 0 && <p class="muted">And {number(more)} more, none of them worse than these.</p>}
    </Columns>
  );
}

export function Overview() {
  const reading = useApi<Summary>(endpoint(["overview"]), "watch");
  return (
    <Page title="Overview">
      <Loaded reading={reading}>{(summary) => <Report summary={summary} />}</Loaded>
    </Page>
  );
}
