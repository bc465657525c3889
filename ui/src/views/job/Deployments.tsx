import { equals } from "../../api/filters";
import { endpoint, put } from "../../api/http";
import { type Premise, premiseAbout } from "../../api/premise";
import { useRights } from "../../api/rights";
import type { Deployment, Job, Rollout } from "../../api/types";
import { links } from "../../app/links";
import { useParameter } from "../../app/location";
import { ActionButton } from "../../components/ActionButton";
import { Badge, Tag } from "../../components/Badge";
import { PartsBar } from "../../components/Bars";
import { Confirm } from "../../components/Confirm";
import { Opener } from "../../components/Dialog";
import { Card } from "../../components/Layout";
import { Empty, Loaded, Note } from "../../components/States";
import { usePage } from "../../components/Table";
import { Relative } from "../../components/Time";
import { count, millis, number, shortId, sum } from "../../lib/format";
import { runsEverywhere } from "./state";

interface Props {
  job: Job;
  deployment: Deployment;
}

const isActive = ({ Status }: Deployment) => Status === "running" || Status === "paused";
const awaitsPromotion = (rollout: Rollout) => rollout.DesiredCanaries > 0 && !rollout.Promoted;

const steer = ({ ID }: Deployment, verb: string, body: object) =>
  put(endpoint(["deployment", verb, ID]), body);

function canariesOf({ TaskGroups }: Deployment): number {
  const waiting = Object.values(TaskGroups).filter(awaitsPromotion);
  return sum(waiting.map((rollout) => rollout.DesiredCanaries));
}

/** No group has been promoted. The agent itself refuses to steer a deployment that has ended. */
function premiseOf(deployment: Deployment): Premise {
  const subject = `The deployment of version ${deployment.JobVersion}`;
  return premiseAbout(subject, endpoint(["deployment", deployment.ID]), deployment, (each) =>
    Object.values(each.TaskGroups).map(awaitsPromotion),
  );
}

function fateOfCanaries({ job, deployment }: Props): string {
  const waiting = Object.values(deployment.TaskGroups).filter(awaitsPromotion);
  // A system job's canaries have replaced the old allocations, and so are replicas like any other.
  if (waiting.length === 0 || runsEverywhere(job)) return "";
  const placed = sum(
    waiting.map((each) => Math.min(each.PlacedCanaries.length, each.DesiredCanaries)),
  );
  if (placed === 0) return "Any canary that starts will be stopped.";
  return `${count(placed, "canary", "canaries")} will be stopped.`;
}

function PromoteDialog({ deployment }: Props) {
  return (
    <Confirm
      title={`Promote version ${deployment.JobVersion}?`}
      verb="Promote"
      done={`Promoted version ${deployment.JobVersion}`}
      premise={premiseOf(deployment)}
      action={() => steer(deployment, "promote", { All: true })}
    >
      <p>
        {count(canariesOf(deployment), "canary takes", "canaries take")} over, and the other
        replicas are replaced at the job's pace.
      </p>
    </Confirm>
  );
}

function FailDialog({ job, deployment }: Props) {
  const { JobVersion, TaskGroups, IsRollback } = deployment;
  const canaries = fateOfCanaries({ job, deployment });
  // A rollback that fails causes no other.
  const reverts = !IsRollback && Object.values(TaskGroups).some((each) => each.AutoRevert);
  return (
    <Confirm
      title={`Fail the deployment of version ${JobVersion}?`}
      verb="Fail deployment"
      danger
      done="The deployment has failed"
      premise={premiseOf(deployment)}
      action={() => steer(deployment, "fail", {})}
    >
      {canaries && <Note tone="warn">{canaries}</Note>}
      {reverts ? (
        <>
          <p>
            The whole job goes back to its last stable version, counts included. That is submitted
            as a new version, with no canaries, and replicas that differ from it are stopped and
            replaced at its pace.
          </p>
          <p>If there is no other stable version that can run, the replicas stay as they are.</p>
        </>
      ) : (
        <p>No more replicas are replaced. Those that already were stay as they are.</p>
      )}
    </Confirm>
  );
}

function Actions({ job, deployment }: Props) {
  const rights = useRights();
  const { Namespace } = deployment;
  const isPaused = deployment.Status === "paused";
  return (
    <div class="row">
      {canariesOf(deployment) > 0 && rights.may("promote-deployment", Namespace) && (
        <Opener label="Promote" class="primary">
          <PromoteDialog job={job} deployment={deployment} />
        </Opener>
      )}
      {rights.may("pause-deployment", Namespace) && (
        <ActionButton
          label={isPaused ? "Resume" : "Pause"}
          done={isPaused ? "The deployment goes on" : "The deployment is paused"}
          action={() => steer(deployment, "pause", { Pause: !isPaused })}
        />
      )}
      {rights.may("fail-deployment", Namespace) && (
        <Opener label="Fail" class="danger">
          <FailDialog job={job} deployment={deployment} />
        </Opener>
      )}
    </div>
  );
}

function Progress({
  group,
  rollout,
  isUnderWay,
}: {
  group: string;
  rollout: Rollout;
  isUnderWay: boolean;
}) {
  const { HealthyAllocs: healthy, UnhealthyAllocs: unhealthy, DesiredTotal: desired } = rollout;
  const unproven = Math.max(rollout.PlacedAllocs - healthy - unhealthy, 0);
  return (
    <div class="rollout">
      <div class="row">
        <b>{group}</b>
        <span>
          {number(healthy)} of {number(desired)} healthy
        </span>
        {rollout.DesiredCanaries > 0 && (
          <Tag tone="busy">
            {count(rollout.DesiredCanaries, "canary", "canaries")}
            {rollout.Promoted && ", promoted"}
          </Tag>
        )}
        {isUnderWay && millis(rollout.RequireProgressBy) > 0 && (
          <small>
            progress is due <Relative at={rollout.RequireProgressBy} />
          </small>
        )}
      </div>
      <PartsBar
        total={desired}
        parts={[
          { label: "healthy", amount: healthy, tone: "good" },
          { label: "not yet healthy", amount: isUnderWay ? unproven : 0, tone: "busy" },
          { label: "unhealthy", amount: unhealthy, tone: "bad" },
        ]}
      />
    </div>
  );
}

export function DeploymentCard({ job, deployment }: Props) {
  const { Status, IsRollback, JobVersion } = deployment;
  return (
    <Card
      title={`${IsRollback ? "Rollback" : "Deployment"} of version ${JobVersion}`}
      class={Status === "failed" ? "marked bad" : undefined}
      aside={
        <>
          <small class="minor">
            <span class="id">{shortId(deployment.ID)}</span> ·{" "}
            <Relative at={deployment.CreateTime} />
          </small>
          <Badge state={Status === "running" ? "deploying" : Status} />
        </>
      }
    >
      <p class="muted">{deployment.StatusDescription}</p>
      {Object.entries(deployment.TaskGroups).map(([group, rollout]) => (
        <Progress key={group} group={group} rollout={rollout} isUnderWay={isActive(deployment)} />
      ))}
      {isActive(deployment) && <Actions job={job} deployment={deployment} />}
    </Card>
  );
}

export function Deployments({ job }: { job: Job }) {
  const [prefix] = useParameter("deployment");
  const query = { namespace: job.Namespace, prefix, reverse: true };
  const { reading, pager } = usePage<Deployment>({
    url: endpoint(["deployments"], { ...query, filter: equals("JobID", job.ID) }),
    perPage: 10,
  });
  return (
    <Loaded reading={reading}>
      {(deployments) => (
        <>
          {deployments.length === 0 && <Empty title="No deployments" />}
          {deployments.map((deployment) => (
            <DeploymentCard key={deployment.ID} job={job} deployment={deployment} />
          ))}
          {prefix && <a href={links.job(job.ID, job.Namespace, "deployments")}>All deployments</a>}
          {pager}
        </>
      )}
    </Loaded>
  );
}
