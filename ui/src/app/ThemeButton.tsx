import { useLayoutEffect, useState } from "preact/hooks";
import { Icon } from "../components/Icon";

const KEY = "drover.theme";

/** Switches between light and dark. Switching back to the system's choice follows that again. */
export function ThemeButton() {
  const [chosen, setChosen] = useState(() => localStorage.getItem(KEY) ?? "");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen;
  }, [chosen]);
  const toggle = () => {
    const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
    const next = chosen === other ? "" : other;
    localStorage.setItem(KEY, next);
    setChosen(next);
  };
  return (
    <button
      class="plain"
      aria-label="Switch light and dark"
      title="Switch light and dark"
      onClick={toggle}
    >
      <Icon name="theme" />
    </button>
  );
}
