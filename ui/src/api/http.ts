import { noteAgentTime } from "../lib/clock";
import { token } from "./token";

export type Query = Record<string, string | number | boolean | undefined>;

const NO_ANSWER = 0;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** What a blocking query can wait on for this answer to change. */
    readonly index?: string,
  ) {
    super(message);
  }

  /** Whether the same request may well succeed in a moment. */
  get isTransient(): boolean {
    return this.status === NO_ANSWER || this.status === 429 || this.status >= 500;
  }

  static from(error: unknown): ApiError {
    return error instanceof ApiError ? error : new ApiError(NO_ANSWER, "The agent does not answer");
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Adds the parameters that have a value. */
export function withQuery(url: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [`${key}=${encodeURIComponent(value)}`],
  );
  return pairs.length === 0 ? url : `${url}${url.includes("?") ? "&" : "?"}${pairs.join("&")}`;
}

/** The URL of a route. Each segment may hold any text. */
export function endpoint(segments: string[], query: Query = {}): string {
  return withQuery(`/v1/${segments.map(encodeURIComponent).join("/")}`, query);
}

interface Options {
  method?: "GET" | "PUT" | "DELETE";
  body?: string;
  signal?: AbortSignal;
  secret?: string;
}

/** Throws an ApiError for all but a success. */
export async function request(url: string, options: Options = {}): Promise<Response> {
  const { secret = token.value, ...init } = options;
  const response = await fetch(url, {
    ...init,
    headers: secret ? { "X-Nomad-Token": secret } : {},
    cache: "no-store", // Or a browser queues a tab's request behind another's for the same URL.
  }).catch((error: unknown) => {
    throw ApiError.from(error);
  });
  noteAgentTime(response.headers.get("Date"));
  if (response.ok) return response;
  const message = (await response.text()).trim() || response.statusText;
  throw new ApiError(response.status, message, response.headers.get("X-Nomad-Index") ?? undefined);
}

export async function get<T>(url: string, signal?: AbortSignal): Promise<T> {
  return (await (await request(url, { signal })).json()) as T;
}

/** A body that is text goes as it is, and any other as JSON. */
export async function put<T>(url: string, body: object | string, signal?: AbortSignal): Promise<T> {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return (await (await request(url, { method: "PUT", body: text, signal })).json()) as T;
}

export async function remove(url: string): Promise<void> {
  await request(url, { method: "DELETE" });
}
