import { useEffect, useState } from "preact/hooks";
import { Dialog, OnClose } from "../components/Dialog";
import { Icon } from "../components/Icon";
import { navigate } from "./location";
import { SEARCH_ID } from "./Search";
import type { Section } from "./sections";

/** Moves the focus to the next or the previous row's first link. */
function step(direction: 1 | -1): void {
  const items = [...document.querySelectorAll("main [data-item]:has(a)")];
  const current = items.findIndex((item) => item.contains(document.activeElement));
  items[current < 0 ? 0 : current + direction]?.querySelector("a")?.focus();
}

function useKeys(sections: Section[], showHelp: (isShown: true) => void): void {
  useEffect(() => {
    let previous = "";
    const actions = new Map([
      ["/", () => document.getElementById(SEARCH_ID)?.focus()],
      ["?", () => showHelp(true)],
      ["j", () => step(1)],
      ["k", () => step(-1)],
      ...sections.map(({ key, href }) => [`g ${key}`, () => navigate(href)] as const),
    ]);
    const onKeyDown = (event: KeyboardEvent) => {
      const isTaken = (event.target as Element).closest("input, textarea, select, dialog");
      if (isTaken || event.metaKey || event.ctrlKey || event.altKey) return;
      const action = actions.get(previous === "g" ? `g ${event.key}` : event.key);
      previous = event.key;
      if (!action) return;
      event.preventDefault();
      action();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [sections, showHelp]);
}

function Help({ sections }: { sections: Section[] }) {
  const rows = [
    ["/", "Search"],
    ["j", "Next row"],
    ["k", "Previous row"],
    ["?", "This list"],
    ...sections.map(({ key, label }) => [`g ${key}`, label] as const),
  ] as const;
  return (
    <Dialog title="Keyboard shortcuts">
      {(close) => (
        <>
          <dl class="shortcuts">
            {rows.map(([keys, meaning]) => (
              <div key={keys}>
                <dt>{meaning}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
          <footer>
            <button onClick={close}>Close</button>
          </footer>
        </>
      )}
    </Dialog>
  );
}

export function Shortcuts({ sections }: { sections: Section[] }) {
  const [showsHelp, setShowsHelp] = useState(false);
  useKeys(sections, setShowsHelp);
  return (
    <>
      <button
        class="plain minor"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={() => setShowsHelp(true)}
      >
        <Icon name="keyboard" />
      </button>
      {showsHelp && (
        <OnClose.Provider value={() => setShowsHelp(false)}>
          <Help sections={sections} />
        </OnClose.Provider>
      )}
    </>
  );
}
