import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { messageOf } from "../api/http";
import { refresh } from "../api/live";
import { isSame, type Premise, stillHolds } from "../api/premise";
import { navigate } from "../app/location";
import { Dialog } from "./Dialog";
import { Note } from "./States";
import { announce } from "./Toasts";

interface Props {
  title: string;
  /** The button that does it. */
  verb: string;
  /** Absent while it cannot be done. */
  action: (() => Promise<unknown>) | undefined | false;
  /** Null only if the agent itself refuses the action once the dialog's words are out of date. */
  premise: Premise | null;
  /** What to say afterwards. */
  done: string;
  /** Where to go afterwards, unless the user has gone elsewhere meanwhile. */
  leadsTo?: string;
  danger?: boolean;
  wide?: boolean;
  /** A field in it takes the focus. Otherwise Cancel does, so that a stray Enter does no harm. */
  startsInField?: boolean;
  children: ComponentChildren;
}

const outdated = ({ subject }: Premise) => `${subject} has changed since this dialog was opened.`;

/** Sends the action, and sees to it that its outcome is shown, in the dialog or outside it. */
function useSending({ verb, action, premise, done, leadsTo }: Props, isOpen: () => boolean) {
  const [firstFacts] = useState(() => premise?.facts);
  const [isOverruled, setOverruled] = useState(false);
  const [isBusy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState("");
  const send = async (close: () => void) => {
    if (!action || isBusy) return;
    const address = location.href;
    setBusy(true);
    setRefusal("");
    try {
      if (!premise || (await stillHolds(premise))) {
        await action();
        close();
        announce(done);
        if (leadsTo && location.href === address) navigate(leadsTo);
      } else if (isOpen()) {
        setOverruled(true);
      } else {
        announce(`${verb}: ${outdated(premise)} Nothing was sent.`, "bad");
      }
    } catch (error) {
      if (isOpen()) setRefusal(messageOf(error));
      else announce(`${verb}: ${messageOf(error)}`, "bad");
    }
    setBusy(false);
    refresh();
  };
  // The action's own effect may be seen before its answer comes.
  const isOutdated = !isBusy && (isOverruled || !isSame(firstFacts, premise?.facts));
  return { send, isBusy, isOutdated, refusal };
}

/** Says what an action will do, and does it only when its one confirming button is pressed. */
export function Confirm(props: Props) {
  const { verb, premise } = props;
  const form = useRef<HTMLFormElement>(null);
  const confirming = useRef<HTMLButtonElement>(null);
  const isOpen = () => form.current?.closest("dialog")?.open ?? false;
  const { send, isBusy, isOutdated, refusal } = useSending(props, isOpen);
  const onWithdrawn = () => {
    if (isBusy) return; // Its outcome will be announced.
    const reason = refusal || "Its subject or your rights have changed, so nothing was sent.";
    announce(`${verb}: ${reason}`, "bad");
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.target as Element).matches(".field input")) return;
    event.preventDefault();
    confirming.current?.focus();
  };
  return (
    <Dialog title={props.title} wide={props.wide} onWithdrawn={onWithdrawn}>
      {(close) => (
        // Submitting the form does nothing, since any button or field in it could cause that.
        <form ref={form} onSubmit={(event) => event.preventDefault()} onKeyDown={onKeyDown}>
          <div class="dialog-body">{props.children}</div>
          {refusal && <Note tone="bad">{refusal}</Note>}
          {isOutdated && premise && (
            <Note tone="bad">{outdated(premise)} Close it, and look again.</Note>
          )}
          <footer>
            <button type="button" autofocus={!props.startsInField} onClick={close}>
              {/* Closing the dialog does not take back what was confirmed. */}
              {isBusy ? "Close" : "Cancel"}
            </button>
            <button
              ref={confirming}
              type="button"
              data-acts
              class={props.danger ? "primary danger" : "primary"}
              disabled={!props.action || isOutdated}
              aria-disabled={isBusy || undefined}
              onClick={() => form.current?.reportValidity() && void send(close)}
            >
              {verb}
            </button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}
