import { Store, useStore } from "../lib/store";
import { Icon } from "./Icon";

interface Toast {
  text: string;
  tone: "good" | "bad";
}

const SHOWN_FOR = 5000;
const toasts = new Store<Toast[]>([]);

function dismiss(toast: Toast): void {
  toasts.set(toasts.value.filter((each) => each !== toast));
}

/** Says how an action went. Bad news stays until it is dismissed. */
export function announce(text: string, tone: Toast["tone"] = "good"): void {
  const toast = { text, tone };
  toasts.set([...toasts.value.filter((each) => each.text !== text).slice(-2), toast]);
  if (tone === "good") setTimeout(() => dismiss(toast), SHOWN_FOR);
}

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {useStore(toasts).map((toast) => (
        <div key={toast.text} class={`toast ${toast.tone}`}>
          <Icon name={toast.tone === "good" ? "check" : "alert"} />
          <span>{toast.text}</span>
          <button class="plain" aria-label="Dismiss" onClick={() => dismiss(toast)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}
