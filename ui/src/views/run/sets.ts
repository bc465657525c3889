// What running a file of job sets would do.
import { endpoint, get, put } from "../../api/http";
import type { JobSet } from "../../api/manifest";
import type { SubmittedSet, SubmittedSets } from "../../api/types";
import { count, dateAndTime, duration, millis } from "../../lib/format";
import { setUrl } from "../jobset/requests";
import { outerBlockOf } from "./plan";

export interface SetChange {
  next: SubmittedSet;
  /** Absent if no set has that name. */
  present?: JobSet;
}

export interface SetsPlan {
  changes: SetChange[];
  warnings: string;
}

export interface Effect {
  text: string;
  /** It stops work, or deletes something sooner. */
  isHarmful?: boolean;
}

function send(route: string[], text: string, namespace: string, signal?: AbortSignal) {
  const filename = outerBlockOf(text) ? "input.hcl" : "input.yaml";
  return put<SubmittedSets>(endpoint(route, { namespace, filename }), text, signal);
}

export function submitSets(text: string, namespace: string): Promise<unknown> {
  return send(["jobsets"], text, namespace);
}

export async function planSets(
  text: string,
  namespace: string,
  signal?: AbortSignal,
): Promise<SetsPlan> {
  const receipt = await send(["validate", "jobset"], text, namespace, signal);
  const changeOf = async (next: SubmittedSet): Promise<SetChange> => {
    if (!next.UID) return { next };
    return { next, present: await get<JobSet>(setUrl(next.Name, next.Namespace), signal) };
  };
  return { changes: await Promise.all(receipt.JobSets.map(changeOf)), warnings: receipt.Warnings };
}

/** All that the effects depend on, but for the time and the number of members. */
export function factsOf({ changes }: SetsPlan): unknown {
  return changes.map(({ next, present }) => [
    next,
    present?.spec.suspend,
    present?.spec.ttlSecondsAfterFinished,
    present?.status.completionTime,
  ]);
}

function suspension({ spec, status }: JobSet, isSuspended: boolean): Effect[] {
  if (status.completionTime || spec.suspend === isSuspended) return [];
  if (!isSuspended) return [{ text: "It will be resumed, and its members will start." }];
  const members = count(status.activeMembers ?? 0, "member");
  return [{ text: `It will be suspended: ${members} will be stopped.`, isHarmful: true }];
}

function expiry({ spec, status }: JobSet, ttl: number | null, now: number): Effect[] {
  const before = spec.ttlSecondsAfterFinished ?? null;
  if (ttl === before) return [];
  if (ttl === null) return [{ text: "It will lose its TTL, and be kept until it is deleted." }];
  let when = `${duration(ttl * 1000)} after its verdict`;
  if (status.completionTime) {
    const end = millis(status.completionTime) + ttl * 1000;
    when = end <= now ? "at once" : `in ${duration(end - now)}, on ${dateAndTime(end)}`;
  }
  const from = before === null ? "none" : duration(before * 1000);
  const change = `Its TTL changes from ${from} to ${duration(ttl * 1000)}`;
  const text = `${change}: it will be deleted, with its logs, ${when}.`;
  return [{ text, isHarmful: ttl < (before ?? Infinity) }];
}

export function effectsOf({ next, present }: SetChange, now: number): Effect[] {
  // An older server gives neither.
  const { Suspended: isSuspended, TTLSeconds: ttl } = next as Partial<SubmittedSet>;
  if (!present) {
    const start = isSuspended ? "It begins suspended" : "Its jobs are placed as they fall due";
    return [{ text: `It is new. ${start}.` }];
  }
  if (isSuspended === undefined || ttl === undefined) {
    const risk = "It may stop the set's members, or delete the set and its logs by a new TTL.";
    const text = `It exists, and the server is too old to say what this file changes. ${risk}`;
    return [{ text, isHarmful: true }];
  }
  const effects = [...suspension(present, isSuspended), ...expiry(present, ttl, now)];
  return effects.length > 0 ? effects : [{ text: "It exists. Nothing is stopped or run again." }];
}
