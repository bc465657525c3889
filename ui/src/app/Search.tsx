import { useState } from "preact/hooks";
import { endpoint } from "../api/http";
import { useApi } from "../api/live";
import type { Match } from "../api/types";
import { Icon } from "../components/Icon";
import { keyOfMatch, MatchLabel } from "../components/MatchLabel";
import { useSettled } from "../lib/hooks";
import { links, linkTo } from "./links";
import { navigate } from "./location";

export const SEARCH_ID = "search";

const optionId = (index: number) => `search-option-${index}`;

export function Search() {
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const [hasFocus, setHasFocus] = useState(false);
  const text = typed.trim();
  const settled = useSettled(text, 120);
  const reading = useApi<Match[]>(settled ? endpoint(["find", settled]) : null, "once");
  const isCurrent = settled === text && !reading.isStale;
  const matches = reading.data ?? [];
  const isOpen = hasFocus && text !== "";

  const leave = () => {
    setTyped("");
    document.querySelector("main")?.focus({ preventScroll: true });
  };
  const open = (href: string) => {
    navigate(href);
    leave();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    const match = isCurrent ? matches[active] : undefined;
    if (step !== undefined && matches.length > 0) {
      const next = (active + step) % matches.length;
      setActive(next);
      document.getElementById(optionId(next))?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && text) open(match ? linkTo(match) : links.find(text));
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  };

  return (
    <div class="search" role="search">
      <Icon name="search" />
      <input
        id={SEARCH_ID}
        role="combobox"
        aria-label="Search"
        aria-expanded={isOpen}
        aria-controls="search-options"
        aria-activedescendant={isOpen && matches[active] ? optionId(active) : undefined}
        placeholder="Search for any name or id"
        autocomplete="off"
        spellcheck={false}
        value={typed}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onFocus={() => setHasFocus(true)}
        onBlur={() => setHasFocus(false)}
      />
      <kbd class="minor">/</kbd>
      {/* A press here must not take the focus, which would close the list before the click. */}
      <div class="suggestions" hidden={!isOpen} onMouseDown={(event) => event.preventDefault()}>
        <ul id="search-options" role="listbox" aria-label="Matches" aria-busy={!isCurrent}>
          {matches.map((match, index) => (
            <li
              key={keyOfMatch(match)}
              id={optionId(index)}
              role="option"
              aria-selected={index === active}
              onClick={() => open(linkTo(match))}
              onPointerMove={() => setActive(index)}
            >
              <MatchLabel match={match} />
            </li>
          ))}
        </ul>
        {matches.length === 0 && (
          <p role="status">
            {isCurrent ? (reading.error?.message ?? "Nothing has that name or id") : "Searching…"}
          </p>
        )}
      </div>
    </div>
  );
}
