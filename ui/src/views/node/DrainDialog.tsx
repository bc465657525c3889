import { useCallback, useState } from "preact/hooks";
import { endpoint, put } from "../../api/http";
import { useAnswer } from "../../api/question";
import type { DrainStrategy, Forecast, ForecastMove, NodeStub } from "../../api/types";
import { Tag } from "../../components/Badge";
import { Confirm } from "../../components/Confirm";
import { Checkbox, type Option, Select } from "../../components/Fields";
import { Reasons } from "../../components/Reasons";
import { Loading, Note } from "../../components/States";
import { LongTable } from "../../components/Table";
import { now } from "../../lib/clock";
import { count, dateAndTime, duration, millis } from "../../lib/format";
import { drainPremise } from "./premises";

const MINUTE = 60e9;
const FORCE = "force";
const KEEP = "keep";
/** In minutes. */
const DEADLINES: Option[] = [
  ["5", "In 5 minutes"],
  ["15", "In 15 minutes"],
  ["60", "In 1 hour"],
  ["240", "In 4 hours"],
  ["1440", "In 24 hours"],
  ["0", "Whenever: no deadline"],
  [FORCE, "Now: stop everything at once"],
];

/** What a request sets. A `Deadline` of 0 is none. */
type DrainSpec = Pick<DrainStrategy, "Deadline" | "Force" | "IgnoreSystemJobs">;

function keeping({ Force, ForceDeadline }: DrainStrategy): Option {
  const end = ForceDeadline ? `by ${dateAndTime(millis(ForceDeadline))}` : "no deadline";
  return [KEEP, `Unchanged: ${Force ? "forced, " : ""}${end}`];
}

/** The agent counts a deadline from each request. One that is past must not become 0, for none. */
function timeLeftOf(drain: DrainStrategy | null): number {
  return drain?.ForceDeadline
    ? Math.round(Math.max(millis(drain.ForceDeadline) - now(), 1)) * 1e6
    : 0;
}

function specOf(
  deadline: string,
  IgnoreSystemJobs: boolean,
  present: DrainStrategy | null,
): DrainSpec {
  if (deadline !== KEEP && deadline !== FORCE)
    return { Deadline: Number(deadline) * MINUTE, Force: false, IgnoreSystemJobs };
  // The deadline of a forced drain still bounds the graces, so forcing one keeps it.
  const Force = deadline === FORCE || (present?.Force ?? false);
  return { Deadline: timeLeftOf(present), Force, IgnoreSystemJobs };
}

function Fate({ move }: { move: ForecastMove }) {
  return (
    <>
      {move.ToName ? `moves to ${move.ToName}` : "stops"}{" "}
      {move.OverridesBudget && <Tag tone="bad">over its budget</Tag>}
    </>
  );
}

function DryRun({ forecast }: { forecast: Forecast }) {
  const { Moves, Stops, Unplaced, Blocked, Finishes } = forecast;
  const all = [...Moves, ...Stops].sort((a, b) => a.After - b.After);
  if (all.length === 0 && Finishes) return <Note tone="good">Nothing would move or stop.</Note>;
  return (
    <>
      <p>
        <b>{count(Moves.length, "allocation")}</b> would move and <b>{Stops.length}</b> would stop
        {Finishes && `, in about ${duration(millis(forecast.Duration))}`}.
      </p>
      {!Finishes && <Note tone="warn">The drain would not finish until an operator acts.</Note>}
      {Unplaced.map(({ JobID, Namespace, TaskGroup, Count }) => (
        <Note key={`${Namespace} ${JobID} ${TaskGroup}`} tone="warn">
          {count(Count, "allocation")} of {JobID}.{TaskGroup} would have nowhere to go.
        </Note>
      ))}
      <Reasons reasons={Blocked} most={3} />
      {all.length > 0 && (
        <div class="inset">
          <LongTable
            label="Moves"
            rows={all}
            perPage={6}
            keyOf={(move) => move.AllocID}
            columns={[
              { title: "Allocation", cell: (move) => move.Name },
              { title: "From", minor: true, cell: (move) => move.FromName },
              { title: "Fate", cell: (move) => <Fate move={move} /> },
              { title: "After", minor: true, cell: (move) => duration(millis(move.After)) },
            ]}
          />
        </div>
      )}
    </>
  );
}

/** The drain can be ordered only once the dry run of these very settings has answered. */
export function DrainDialog({ node }: { node: NodeStub }) {
  const { ID, Name } = node;
  // Changing one setting of a drain must leave all the others as they are.
  const [present] = useState(node.DrainStrategy);
  const [deadline, setDeadline] = useState(present ? KEEP : "60");
  const [keepsSystemJobs, setKeepsSystemJobs] = useState(present?.IgnoreSystemJobs ?? false);
  const isChange = deadline !== KEEP || keepsSystemJobs !== present?.IgnoreSystemJobs;
  const simulate = (signal: AbortSignal) => {
    const whatIf = { Drain: [ID], DrainSpec: specOf(deadline, keepsSystemJobs, present) };
    return put<Forecast>(endpoint(["simulate"]), whatIf, signal);
  };
  const { data, error } = useAnswer(
    useCallback(simulate, [ID, deadline, keepsSystemJobs, present]),
  );
  const drain = () =>
    put(endpoint(["node", ID, "drain"]), {
      DrainSpec: specOf(deadline, keepsSystemJobs, present),
      Meta: (present && node.LastDrain?.Meta) ?? undefined,
    });
  return (
    <Confirm
      title={present ? `Change the drain of ${Name}?` : `Drain ${Name}?`}
      verb={error ? "Drain without a dry run" : "Drain"}
      danger
      wide
      done={`Draining ${Name}`}
      premise={drainPremise(node)}
      action={isChange && (data ?? error) && drain}
    >
      <div class="row ends">
        <Select
          label="It must be empty"
          value={deadline}
          onChange={setDeadline}
          options={present ? [keeping(present), ...DEADLINES] : DEADLINES}
        />
        <Checkbox
          label="Leave system jobs running"
          value={keepsSystemJobs}
          onChange={setKeepsSystemJobs}
        />
      </div>
      <section class="stack tight" aria-label="Dry run" aria-live="polite">
        <h3>Dry run</h3>
        {data && <DryRun forecast={data} />}
        {error && (
          <Note tone="warn">
            {error.status === 403 ? "It needs read-job in every namespace." : error.message}
          </Note>
        )}
        {!data && !error && <Loading label="Simulating" />}
      </section>
    </Confirm>
  );
}
