import { now, useNow } from "../lib/clock";
import { dateAndTime, duration, millis, timeOfDay } from "../lib/format";

interface Props {
  /** As the API gives it. */
  at: number | string;
}

/** "3m ago" or "in 12s", kept current. */
export function Relative({ at }: Props) {
  const time = millis(at);
  const ahead = time - useNow(Math.abs(time - now()) < 120_000 ? 1000 : 20_000);
  const span = duration(Math.abs(ahead), ahead > 0 && ahead < 120_000 ? 2 : 1);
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
