import { useLayoutEffect } from "preact/hooks";
import { Store, useStore } from "../lib/store";

const current = () => location.pathname + location.search;
const address = new Store(current());

addEventListener("popstate", () => address.set(current()));

export function navigate(href: string, { replace = false } = {}): void {
  const isNewPage = !replace && new URL(href, location.href).pathname !== location.pathname;
  if (replace || href === current()) history.replaceState(null, "", href);
  else history.pushState(null, "", href);
  address.set(current());
  if (isNewPage) scrollTo(0, 0);
}

/** Follows a plain click on a link within the page without loading the page again. */
export function followLink(event: MouseEvent): void {
  const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  const href = (event.target as Element).closest("a")?.getAttribute("href");
  if (!isPlain || event.defaultPrevented || !href?.startsWith("/ui/")) return;
  event.preventDefault();
  navigate(href);
}

export function useAddress(): URL {
  return new URL(location.origin + useStore(address));
}

/** A choice that is kept in the URL, so that it survives a reload and can be shared. */
export function useParameter(name: string): [string, (value: string) => void] {
  const set = (value: string) => {
    const url = new URL(location.href);
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
    navigate(url.pathname + url.search, { replace: true });
  };
  return [useAddress().searchParams.get(name) ?? "", set];
}

export function Redirect({ to }: { to: string }): null {
  useLayoutEffect(() => navigate(to, { replace: true }), [to]);
  return null;
}
