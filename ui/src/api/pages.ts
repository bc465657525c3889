import { request } from "./http";

export interface Page {
  text: string;
  nextToken?: string;
}

/** Each has the agent look at 2,000 records. */
const MOST_CONTINUATIONS = 25;

const nextTokenOf = (response: Response) => response.headers.get("X-Nomad-NextToken") ?? undefined;

/** The agent cuts a page short once a filter has refused many records. This reads on to fill it. */
export async function wholePage(response: Response, signal: AbortSignal): Promise<Page> {
  const text = await response.text();
  const url = new URL(response.url);
  let nextToken = nextTokenOf(response);
  if (!nextToken || !url.searchParams.has("filter")) return { text, nextToken };

  const rows = JSON.parse(text) as unknown[];
  const size = Number(url.searchParams.get("per_page"));
  url.searchParams.delete("index");
  for (let round = 0; nextToken && rows.length < size && round < MOST_CONTINUATIONS; round++) {
    url.searchParams.set("next_token", nextToken);
    url.searchParams.set("per_page", String(size - rows.length));
    const more = await request(url.href, { signal });
    rows.push(...((await more.json()) as unknown[]));
    nextToken = nextTokenOf(more);
  }
  return { text: JSON.stringify(rows), nextToken };
}
