import { Icon } from "./Icon";
import { announce } from "./Toasts";

/** A browser has no clipboard for a page on plain HTTP, where one click selects the text instead. */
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
