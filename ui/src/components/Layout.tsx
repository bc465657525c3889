import type { ComponentChildren } from "preact";
import { useEffect, useId } from "preact/hooks";
import { classes } from "../lib/format";

export interface Crumb {
  label: string;
  href: string;
}

interface PageProps {
  title: string;
  crumbs?: Crumb[];
  badges?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, crumbs = [], badges, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Drover`;
    return () => {
      document.title = "Drover";
    };
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div class="page-name">
          <Crumbs label="Breadcrumb" crumbs={crumbs} />
          <div class="row">
            <h1>{title}</h1>
            {badges}
          </div>
        </div>
        <div class="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Crumbs({ label, crumbs }: { label: string; crumbs: Crumb[] }) {
  if (crumbs.length === 0) return null;
  return (
    <nav class="crumbs" aria-label={label}>
      {crumbs.map((crumb) => (
        <a key={crumb.href} href={crumb.href}>
          {crumb.label}
        </a>
      ))}
    </nav>
  );
}

interface CardProps {
  title: string;
  aside?: ComponentChildren;
  /** The content reaches the card's edges, as a table does. */
  flush?: boolean;
  class?: string;
  children?: ComponentChildren;
}

export function Card({ title, aside, flush, class: extra, children }: CardProps) {
  const id = useId();
  return (
    <section class={classes("card", extra)} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside && <div class="row">{aside}</div>}
      </header>
      {flush ? children : <div class="card-body">{children}</div>}
    </section>
  );
}

export function Columns({
  side,
  children,
}: {
  side: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class="columns">
      <div class="stack">{children}</div>
      <div class="stack">{side}</div>
    </div>
  );
}

export interface Tab {
  id: string;
  label: string;
}

interface TabsProps {
  tabs: Tab[];
  current: string;
  hrefOf: (id: string) => string;
}

export function Tabs({ tabs, current, hrefOf }: TabsProps) {
  return (
    <nav class="tabs" aria-label="Sections">
      {tabs.map(({ id, label }) => (
        <a key={id} href={hrefOf(id)} aria-current={id === current ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/** Leaves out those that have no value. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          (value === 0 || Boolean(value)) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Keys and values that a user has chosen, such as meta. Nothing if there are none. */
export function PairsCard({
  title,
  pairs,
}: {
  title: string;
  pairs?: Record<string, string> | null;
}) {
  const entries = Object.entries(pairs ?? {});
  if (entries.length === 0) return null;
  return (
    <Card title={title}>
      <dl class="pairs">
        {entries.map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
