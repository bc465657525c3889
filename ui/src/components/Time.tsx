import { now, useNow } from "../lib/clock";
import { dateAndTime, duration, millis, timeOfDay } from "../lib/format";

const HOUR = 3_600_000;

interface Props {
  /** As the API gives it. */
  at: number | string;
}

/** "3m ago" or "in 12s", kept current. */
export function Relative({ at }: Props) {
  const time = millis(at);
  const isNear = Math.abs(time - now()) < 120_000;
  const ahead = time - useNow(isNear ? 1000 : 20_000);
  const span = duration(Math.abs(ahead), ahead > 0 && (isNear || ahead > HOUR) ? 2 : 1);
  const text = ahead > 0 ? `in ${span}` : `${span} ago`;
  return (
    <time dateTime={new Date(time).toISOString()} title={dateAndTime(time)}>
      {Math.abs(ahead) < 1000 ? "just now" : text}
    </time>
  );
}

export function TimeOfDay({ at }: Props) {
  const time = millis(at);
  return (
    <time dateTime={new Date(time).toISOString()} title={dateAndTime(time)}>
      {timeOfDay(time)}
    </time>
  );
}
