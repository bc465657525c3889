// A job set's attempts, its verdict, and how long it is kept.
import type { JobSet } from "../../api/manifest";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Layout";
import { LogsLink } from "../../components/Reasons";
import { Relative } from "../../components/Time";
import { useNow } from "../../lib/clock";
import { dateAndTime, duration, millis, timeLeft } from "../../lib/format";

interface Props {
  set: JobSet;
}

/** A cause names the member that failed, as in `Member 0 (1a6eadb4) failed`. */
const MEMBER = /\(([0-9a-f]{8})\)/;

function CulpritLogs({ set, cause }: Props & { cause: string }) {
  const member = MEMBER.exec(cause)?.[1];
  return member ? <LogsLink allocation={member} namespace={set.metadata.namespace} /> : null;
}

export function Verdict({ set }: Props) {
  const { events, conditions, attemptStartTime } = set.status;
  const telling = events.findLast(
    ({ time, message }) => MEMBER.test(message) && millis(time) >= millis(attemptStartTime),
  );
  const cause = (telling ?? conditions.find(({ type }) => type === "Failed"))?.message;
  if (set.status.state !== "failed" || !cause) return null;
  return (
    <Card
      title="What went wrong"
      class="marked bad"
      aside={<CulpritLogs set={set} cause={cause} />}
    >
      <p>{cause}</p>
    </Card>
  );
}

function TimeToLive({ from, to }: { from: number; to: number }) {
  const left = to - useNow();
  return (
    <div class="ttl">
      <span role="timer">{timeLeft(left)}</span>
      <div class="bar" aria-hidden="true">
        <span class="busy" style={{ width: `${(100 * Math.max(left, 0)) / (to - from || 1)}%` }} />
      </div>
      <p class="muted">until it is deleted, with its logs, on {dateAndTime(to)}</p>
    </div>
  );
}

export function Expiry({ set: { spec, status } }: Props) {
  const ttl = spec.ttlSecondsAfterFinished;
  return (
    <Card title="Time to live">
      {status.completionTime && status.expirationTime ? (
        <TimeToLive from={millis(status.completionTime)} to={millis(status.expirationTime)} />
      ) : (
        <p class="muted">
          {typeof ttl === "number"
            ? `It will be kept for ${duration(ttl * 1000)} after its verdict.`
            : "It has no TTL, and is kept until it is deleted."}
        </p>
      )}
    </Card>
  );
}

export function Attempts({ set }: Props) {
  const { status, spec } = set;
  const most = spec.failurePolicy?.maxRestarts ?? 0;
  const length = (from: string, to: string) => duration(millis(to) - millis(from));
  return (
    <Card
      title="Attempts"
      aside={
        most > 0 && (
          <small>
            {status.restartsCountTowardsMax} of {most} restarts used
          </small>
        )
      }
    >
      <ol class="attempts">
        <li>
          <div class="row">
            <b>Attempt {status.restarts}</b>
            <Badge state={status.state} />
          </div>
          <small>
            <Relative at={status.attemptStartTime} />
            {status.completionTime &&
              `, for ${length(status.attemptStartTime, status.completionTime)}`}
          </small>
        </li>
        {status.earlierAttempts.toReversed().map(({ attempt, startTime, endTime, cause }) => (
          <li key={attempt}>
            <div class="row">
              <b>Attempt {attempt}</b>
              <Badge state="failed" />
              <CulpritLogs set={set} cause={cause} />
            </div>
            <small>
              <Relative at={startTime} />, for {length(startTime, endTime)}
            </small>
            <p>{cause}</p>
          </li>
        ))}
      </ol>
    </Card>
  );
}
