import type { ComponentChildren } from "preact";
import { millis } from "../lib/format";
import type { Tone } from "./Badge";
import { Relative, TimeOfDay } from "./Time";

export interface Happening {
  at: number | string;
  tone?: Tone;
  title?: ComponentChildren;
  message: string;
  action?: ComponentChildren;
}

/** Newest first. Those of one instant are given oldest first. */
export function Events({ events }: { events: Happening[] }) {
  const ordered = events.toSorted((a, b) => millis(a.at) - millis(b.at)).reverse();
  return (
    <ol class="events">
      {ordered.map(({ at, tone, title, message, action }, index) => (
        <li key={ordered.length - index} class={tone ?? "calm"}>
          <span class="event-time">
            <TimeOfDay at={at} />
          </span>
          <p>
            {title && <b>{title}</b>} {message}
          </p>
          {action}
          <small class="minor">
            <Relative at={at} />
          </small>
        </li>
      ))}
    </ol>
  );
}
