import type { ComponentChildren } from "preact";
import type { ApiError } from "../api/http";
import { outage, type Reading, refresh } from "../api/live";
import { links } from "../app/links";
import { useStore } from "../lib/store";
import type { Tone } from "./Badge";
import { Icon, type IconName } from "./Icon";

interface EmptyProps {
  title: string;
  icon?: IconName;
  tone?: Tone;
  children?: ComponentChildren;
}

export function Empty({ title, icon, tone = "calm", children }: EmptyProps) {
  return (
    <div class={`empty ${tone}`}>
      {icon && <Icon name={icon} />}
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div class="loading" role="status">
      {label}…
    </div>
  );
}

export function Failure({ error }: { error: ApiError }) {
  if (error.status === 403) {
    return (
      <Empty icon="key" title="Not allowed">
        {error.message}. <a href={links.token}>Sign in with another token</a>
      </Empty>
    );
  }
  if (error.status === 404) {
    return (
      <Empty icon="search" title="Not found">
        It may have been deleted or collected. The agent says: {error.message}
      </Empty>
    );
  }
  return (
    <div role="alert">
      <Empty icon="alert" tone="bad" title="This could not be loaded">
        {error.message}
        <button type="button" onClick={refresh}>
          Try again
        </button>
      </Empty>
    </div>
  );
}

interface UnreadProps {
  /** Begins a sentence. */
  what: string;
  reading: Reading<unknown>;
}

/** Says that a part of a view is missing or out of date, so that it is not taken to be empty. */
export function Unread({ what, reading: { data, error } }: UnreadProps) {
  const isDisconnected = useStore(outage) !== null; // The banner then says it for all parts.
  if (!error || isDisconnected) return null;
  const trouble = data === undefined ? "could not be loaded" : "may be out of date";
  return (
    <Note tone="warn">
      {what} {trouble}: {error.message}{" "}
      <button type="button" class="link" onClick={refresh}>
        Try again
      </button>
    </Note>
  );
}

interface LoadedProps<T> {
  reading: Reading<T>;
  label?: string;
  children: (data: T) => ComponentChildren;
}

/** Shows what was read or, failing that, why there is nothing. */
export function Loaded<T>({ reading: { data, error }, label, children }: LoadedProps<T>) {
  if (data !== undefined) {
    return (
      <>
        {error && <Unread what="What follows" reading={{ data, error }} />}
        <>{children(data)}</>
      </>
    );
  }
  return error ? <Failure error={error} /> : <Loading label={label} />;
}

export function Note({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`note ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone === "good" ? "check" : "alert"} />
      <div>{children}</div>
    </div>
  );
}
