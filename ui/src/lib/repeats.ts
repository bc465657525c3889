// A double click or a held key is one request by the user. The page changes after the first click,
// so the second would press a control that they have not yet seen.

let firstClicked: Element | null = null;

function controlAt(target: Element): Element | null {
  return target.closest("label") ?? target.closest("button, a, input, select");
}

/** A repeat may press only the same control again, and never one that is marked `data-acts`. */
function dropRepeatedClick(event: MouseEvent): void {
  const control = controlAt(event.target as Element);
  if (event.detail <= 1) {
    firstClicked = control;
  } else if (control && (control !== firstClicked || control.matches("[data-acts]"))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function dropHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === "Enter" && controlAt(event.target as Element))
    event.preventDefault();
}

export function dropRepeats(): void {
  document.addEventListener("click", dropRepeatedClick, { capture: true });
  document.addEventListener("keydown", dropHeldEnter, { capture: true });
}
