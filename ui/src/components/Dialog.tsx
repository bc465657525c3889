import { type ComponentChildren, createContext } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { classes } from "../lib/format";

/** How a dialog tells whoever shows it that it has been closed. */
export const OnClose = createContext<(() => void) | undefined>(undefined);

interface OpenerProps {
  label: string;
  class?: string;
  /** A dialog. It exists only while it is open, so it always starts afresh. */
  children: ComponentChildren;
}

export function Opener({ label, class: style, children }: OpenerProps) {
  // Preact may reuse this for another button, whose dialog nobody has asked for.
  const [openedAs, setOpenedAs] = useState<string>();
  useLayoutEffect(() => setOpenedAs(undefined), [label]);
  return (
    <>
      <button type="button" class={style} aria-haspopup="dialog" onClick={() => setOpenedAs(label)}>
        {label}
      </button>
      {openedAs === label && (
        <OnClose.Provider value={() => setOpenedAs(undefined)}>{children}</OnClose.Provider>
      )}
    </>
  );
}

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Called if the page takes the dialog away while it is open. */
  onWithdrawn?: () => void;
  children: (close: () => void) => ComponentChildren;
}

export function Dialog({ title, wide, onWithdrawn, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const withdrawn = useRef(onWithdrawn);
  withdrawn.current = onWithdrawn;
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    const address = location.href;
    dialog?.showModal();
    return () => {
      // A user who follows a link has left the dialog by choice.
      if (dialog?.open && location.href === address) withdrawn.current?.();
    };
  }, []);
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
