import { ApiError, get } from "./http";

/** What must still be true for a confirmation to mean what it said when it was opened. */
export interface Premise {
  /** Begins a sentence, as "The job web" does. */
  subject: string;
  /** The facts as the page now knows them. They are compared as JSON. */
  facts: unknown;
  /** Asks the agent for the same facts, since the page may be seconds behind. */
  reread: () => Promise<unknown>;
}

/** A premise about the record at `url`, of which the page has the copy `known`. */
export function premiseAbout<T>(
  subject: string,
  url: string,
  known: T,
  factsOf: (record: T) => unknown,
): Premise {
  return { subject, facts: factsOf(known), reread: async () => factsOf(await get<T>(url)) };
}

export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Throws if the agent cannot be asked. */
export async function stillHolds({ facts, reread }: Premise): Promise<boolean> {
  try {
    return isSame(facts, await reread());
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return false;
    throw error;
  }
}
