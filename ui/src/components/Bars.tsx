import { number, sum } from "../lib/format";
import type { Tone } from "./Badge";

export interface Part {
  label: string;
  amount: number;
  tone: Tone;
}

/** Parts of a whole. What they leave of `total` stays empty. */
export function PartsBar({ parts, total = 0 }: { parts: Part[]; total?: number }) {
  const present = parts.filter((part) => part.amount > 0);
  const rest = total - sum(present.map((part) => part.amount));
  return (
    <div class="parts">
      <div class="bar" aria-hidden="true">
        {present.map(({ label, amount, tone }) => (
          <span key={label} class={tone} style={{ flexGrow: amount }} />
        ))}
        {rest > 0 && <span class="rest" style={{ flexGrow: rest }} />}
      </div>
      <ul class="legend">
        {present.map(({ label, amount, tone }) => (
          <li key={label} class={tone}>
            <b>{number(amount)}</b> {label}
          </li>
        ))}
        {present.length === 0 && <li class="none">none</li>}
      </ul>
    </div>
  );
}

const NEARLY_FULL = 90;

export function Meter({
  label,
  percent,
  detail,
}: {
  label: string;
  percent: number;
  detail?: string;
}) {
  const rounded = Math.round(percent);
  return (
    <div class="meter">
      <span>{label}</span>
      <small>{detail}</small>
      <b>{rounded}%</b>
      <div class="bar" role="meter" aria-label={label} aria-valuenow={rounded}>
        <span
          class={percent >= NEARLY_FULL ? "warn" : "busy"}
          style={{ width: `${Math.min(percent, 100)}%`, minWidth: percent > 0 ? undefined : 0 }}
        />
      </div>
    </div>
  );
}
