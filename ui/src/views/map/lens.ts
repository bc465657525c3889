/** How the map is being looked at. */
export interface Lens {
  /** How many are in view. */
  nodeCount: number;
  /** A node's id, or "". */
  selected: string;
  select: (node: string) => void;
  /** Whether a name has the text that is to be highlighted. True of all if there is none. */
  matches: (name: string) => boolean;
  /** The allocations that a drain has yet to move. */
  leaving: Set<string>;
}
