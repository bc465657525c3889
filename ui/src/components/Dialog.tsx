import { type ComponentChildren, createContext } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../api/http";
import { refresh } from "../api/live";
import { classes } from "../lib/format";
import { Note } from "./States";
import { announce } from "./Toasts";

/** How a dialog tells whoever shows it that it has been closed. */
export const OnClose = createContext<(() => void) | undefined>(undefined);

interface OpenerProps {
  label: string;
  class?: string;
  /** A dialog. It exists only while it is open, so it always starts afresh. */
  children: ComponentChildren;
}

export function Opener({ label, class: style, children }: OpenerProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button class={style} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && <OnClose.Provider value={() => setOpen(false)}>{children}</OnClose.Provider>}
    </>
  );
}

interface DialogProps {
  title: string;
  wide?: boolean;
  children: (close: () => void) => ComponentChildren;
}

export function Dialog({ title, wide, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => ref.current?.showModal(), []);
  return (
    <dialog
      ref={ref}
      class={classes(wide && "wide")}
      aria-labelledby={id}
      onClose={useContext(OnClose)}
    >
      <h2 id={id}>{title}</h2>
      {children(() => ref.current?.close())}
    </dialog>
  );
}

interface ConfirmProps {
  title: string;
  /** The button that does it. */
  verb: string;
  /** Absent while it cannot be done. */
  action: (() => Promise<unknown>) | undefined | false;
  /** What to say afterwards. */
  done: string;
  danger?: boolean;
  wide?: boolean;
  /** A field in it takes the focus. Otherwise Cancel does, so that a stray Enter does no harm. */
  startsInField?: boolean;
  children: ComponentChildren;
}

/** Says what an action will do, and does it only when told to. A refusal is shown in place. */
export function Confirm(props: ConfirmProps) {
  const [isBusy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState("");
  const form = useRef<HTMLFormElement>(null);
  const submit = async (close: () => void) => {
    if (!props.action || isBusy) return;
    setBusy(true);
    setRefusal("");
    try {
      await props.action();
      close();
      announce(props.done);
    } catch (error) {
      // Closing the dialog does not take back what was sent.
      if (form.current) setRefusal(messageOf(error));
      else announce(`${props.verb}: ${messageOf(error)}`, "bad");
    }
    setBusy(false);
    refresh();
  };
  return (
    <Dialog title={props.title} wide={props.wide}>
      {(close) => (
        <form
          ref={form}
          onSubmit={(event) => {
            event.preventDefault();
            void submit(close);
          }}
        >
          <div class="dialog-body">{props.children}</div>
          {refusal && <Note tone="bad">{refusal}</Note>}
          <footer>
            <button type="button" autofocus={!props.startsInField} onClick={close}>
              Cancel
            </button>
            <button
              class={props.danger ? "primary danger" : "primary"}
              disabled={!props.action}
              aria-disabled={isBusy || undefined}
            >
              {props.verb}
            </button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}

interface ActionProps {
  label: string;
  action: () => Promise<unknown>;
  done: string;
}

/** For what destroys nothing, and so needs no confirmation. */
export function ActionButton({ label, action, done }: ActionProps) {
  const [isBusy, setBusy] = useState(false);
  const run = async () => {
    if (isBusy) return;
    setBusy(true);
    await action().then(
      () => announce(done),
      (error: unknown) => announce(messageOf(error), "bad"),
    );
    setBusy(false);
    refresh();
  };
  return (
    <button aria-disabled={isBusy} onClick={() => void run()}>
      {label}
    </button>
  );
}
