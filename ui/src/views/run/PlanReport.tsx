import type { AllocationStub, GroupChanges, Plan } from "../../api/types";
import { Tag, type Tone } from "../../components/Badge";
import { JobDiff } from "../../components/JobDiff";
import { PlacementFailures } from "../../components/PlacementFailures";
import { Note } from "../../components/States";
import { count, number } from "../../lib/format";

const CHANGES: [keyof GroupChanges, string, Tone][] = [
  ["Place", "to start", "good"],
  ["Canary", "to start as canary", "busy"],
  ["InPlaceUpdate", "to update in place", "busy"],
  ["DestructiveUpdate", "to replace", "warn"],
  ["Migrate", "to move", "warn"],
  ["Stop", "to stop", "bad"],
  ["Ignore", "unchanged", "calm"],
];

const MOST_VICTIMS_NAMED = 10;

function Preemptions({ victims }: { victims: AllocationStub[] }) {
  if (victims.length === 0) return null;
  const names = victims.slice(0, MOST_VICTIMS_NAMED).map(({ Name }) => Name);
  return (
    <Note tone="warn">
      It would preempt {count(victims.length, "allocation")}: {names.join(", ")}
      {victims.length > names.length && " and others"}.
    </Note>
  );
}

export function PlanReport({ plan }: { plan: Plan }) {
  return (
    <>
      <ul class="plan" aria-label="Planned changes">
        {Object.entries(plan.Annotations.DesiredTGUpdates).map(([group, changes]) => (
          <li key={group} class="row">
            <b>{group}</b>
            {CHANGES.filter(([kind]) => changes[kind] > 0).map(([kind, label, tone]) => (
              <Tag key={kind} tone={tone}>
                {number(changes[kind])} {label}
              </Tag>
            ))}
          </li>
        ))}
      </ul>
      {plan.Warnings && <Note tone="warn">{plan.Warnings.trim()}</Note>}
      <Preemptions victims={plan.Annotations.PreemptedAllocs} />
      <PlacementFailures failures={plan.FailedTGAllocs} />
      {plan.Diff && <JobDiff diff={plan.Diff} />}
    </>
  );
}
