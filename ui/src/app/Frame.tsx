// What stands around every view.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { outage, refresh } from "../api/live";
import { useRights } from "../api/rights";
import { Icon } from "../components/Icon";
import { Relative } from "../components/Time";
import { Toasts } from "../components/Toasts";
import { classes, timeOfDay } from "../lib/format";
import { useStore } from "../lib/store";
import { useOwnToken } from "../views/SignIn";
import { links } from "./links";
import type { Route } from "./routes";
import { Search } from "./Search";
import { sectionsFor } from "./sections";
import { Shortcuts } from "./Shortcuts";
import { ThemeButton } from "./ThemeButton";

function Account() {
  const { data } = useOwnToken();
  return (
    <a class="button plain account" href={links.token}>
      <Icon name="user" />
      <span>{data ? data.Name || "Token" : "Sign in"}</span>
      {data?.ExpirationTime && (
        <small class="muted">
          expires <Relative at={data.ExpirationTime} />
        </small>
      )}
    </a>
  );
}

function Disconnected({ since, message }: { since: number; message: string }) {
  return (
    <div class="outage" role="alert">
      <Icon name="alert" />
      <p>
        <b>Disconnected since {timeOfDay(since)}.</b> {message}. What is shown may be out of date.
      </p>
      <button class="small" onClick={refresh}>
        Retry now
      </button>
    </div>
  );
}

export function Frame({ route, children }: { route: Route; children: ComponentChildren }) {
  const rights = useRights();
  const sections = useMemo(() => sectionsFor(rights), [rights]);
  const lost = useStore(outage);
  return (
    <div class={classes("frame", lost && "is-disconnected")}>
      <button class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to content
      </button>
      <a class="brand" href={links.overview} aria-label="Drover">
        <img src="/ui/assets/icon.svg" alt="" width="26" height="26" />
        <span>Drover</span>
      </a>
      <nav class="sections" aria-label="Main">
        {sections.map(({ label, href, icon, views }) => (
          <a key={href} href={href} aria-current={views.includes(route.view) ? "page" : undefined}>
            <Icon name={icon} />
            {label}
          </a>
        ))}
      </nav>
      <header class="top">
        {!rights.allowsNothing && <Search />}
        <div class="tools">
          <Shortcuts sections={sections} />
          <ThemeButton />
          {rights.hasAcls && !rights.allowsNothing && <Account />}
        </div>
      </header>
      {lost && <Disconnected {...lost} />}
      <main tabIndex={-1}>{children}</main>
      <Toasts />
    </div>
  );
}
