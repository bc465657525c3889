import type { ComponentChildren } from "preact";

export type Tone = "good" | "busy" | "warn" | "bad" | "calm";

const WORDS: Record<Exclude<Tone, "calm">, string> = {
  good: "running ready healthy successful success succeeded completed alive normal stable",
  busy: "starting pending active deploying canary initializing scheduled",
  warn:
    "waiting blocked stopping draining ineligible paused restarting suspended unknown queued " +
    "partialdisruption",
  bad: "failed failing failure lost down unhealthy held notready fulldisruption",
};

const TONES = new Map(
  Object.entries(WORDS).flatMap(([tone, words]) =>
    words.split(" ").map((word) => [word, tone as Tone] as const),
  ),
);

export function toneOf(state: string): Tone {
  return TONES.get(state.toLowerCase().replaceAll(" ", "")) ?? "calm";
}

/** "PartialDisruption" reads as "partial disruption". */
export function spelled(state: string): string {
  return state.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
}

export function Badge({ state, tone = toneOf(state) }: { state: string; tone?: Tone }) {
  return <span class={`badge ${tone}`}>{spelled(state)}</span>;
}

export function Tag({ children, tone }: { children: ComponentChildren; tone?: Tone }) {
  return <span class={`tag ${tone ?? "calm"}`}>{children}</span>;
}

/** Most clusters have only the default namespace, which is not worth a word. */
export function NamespaceTag({ name }: { name: string }) {
  return name && name !== "default" ? <Tag>{name}</Tag> : null;
}
