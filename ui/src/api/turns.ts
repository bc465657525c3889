// A browser opens six connections to a host, for all its tabs together, and a view may hold two
// open: its blocking query and a log. So only the two windows that were used last hold any. Other
// visible ones ask now and then, and hidden ones not at all.
import { pause } from "../lib/async";
import { Store } from "../lib/store";

export type Turn = "hold" | "poll" | "hidden";

interface Claim {
  tab: number;
  /** When it was last shown or focused; 0 once it is hidden or closed. */
  at: number;
}

const MOST_HOLDERS = 2;
export const POLL_INTERVAL = 3000;

const channel = new BroadcastChannel("drover.turns");
const own: Claim = { tab: Math.random(), at: 0 };
const rivals = new Map<number, number>();

export const turn = new Store<Turn>("hidden");

function decide(): void {
  const later = [...rivals.values()].filter((at) => at > own.at).length;
  if (own.at === 0) turn.set("hidden");
  else turn.set(later < MOST_HOLDERS ? "hold" : "poll");
}

function claim(isShown: boolean): void {
  own.at = isShown ? performance.timeOrigin + performance.now() : 0;
  channel.postMessage(own);
  decide();
}

channel.addEventListener("message", ({ data }: MessageEvent<Claim>) => {
  rivals.set(data.tab, data.at);
  decide();
});
for (const event of ["visibilitychange", "focus", "pageshow"])
  addEventListener(event, () => claim(!document.hidden));
addEventListener("pagehide", () => claim(false));
claim(!document.hidden);

/** Waits until the tab is visible. Gives false if the scope ended first. */
export async function whenVisible(scope: AbortSignal): Promise<boolean> {
  while (turn.value === "hidden" && !scope.aborted) await pause(Infinity, scope, [turn]);
  return !scope.aborted;
}
