import { Icon } from "./Icon";
import { announce } from "./Toasts";

/** A page on plain HTTP has no clipboard. There, one click selects the text instead. */
export function Copyable({ text, label }: { text: string; label: string }) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => announce("Copied"),
      () => announce("The browser would not copy it", "bad"),
    );
  return (
    <span class="copyable">
      <code>{text}</code>
      {isSecureContext && (
        <button
          type="button"
          class="plain"
          aria-label={`Copy ${label}`}
          onClick={() => void copy()}
        >
          <Icon name="copy" />
        </button>
      )}
    </span>
  );
}
