// xterm.js, which is large and so is a file of its own, loaded when a terminal is first opened.
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";

/**
 * Stands in for xterm's <style> elements, which the Content-Security-Policy forbids. The build
 * makes xterm create this instead.
 */
class AdoptedStyle extends HTMLElement {
  readonly #sheet = new CSSStyleSheet();

  override get textContent(): string {
    return "";
  }

  override set textContent(rules: string | null) {
    this.#sheet.replaceSync(rules ?? "");
  }

  connectedCallback(): void {
    document.adoptedStyleSheets.push(this.#sheet);
  }

  disconnectedCallback(): void {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((own) => own !== this.#sheet);
  }
}

customElements.define("adopted-style", AdoptedStyle);

/** Fills the element, and keeps doing so until the scope ends. */
export function openEmulator(element: HTMLElement, scope: AbortSignal): Terminal {
  const style = getComputedStyle(element);
  const terminal = new Terminal({
    fontFamily: style.fontFamily,
    fontSize: 13,
    lineHeight: 1.2,
    scrollback: 5000,
    theme: { background: style.backgroundColor, foreground: style.color },
    // A task's output must not be able to offer links.
    linkHandler: { activate: () => undefined },
  });
  // The terminal takes every other key, so this is the keyboard's way out.
  terminal.attachCustomKeyEventHandler(({ key, shiftKey }) => !(key === "Tab" && shiftKey));
  const fitter = new FitAddon();
  terminal.loadAddon(fitter);
  terminal.open(element);
  fitter.fit();
  const observer = new ResizeObserver(() => fitter.fit());
  observer.observe(element);
  scope.addEventListener("abort", () => {
    observer.disconnect();
    terminal.dispose();
  });
  return terminal;
}
