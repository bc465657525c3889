import { useState } from "preact/hooks";
import { messageOf } from "../api/http";
import { refresh } from "../api/live";
import { useSettled } from "../lib/hooks";
import { announce } from "./Toasts";

/** In milliseconds. A press that comes sooner after a new label was meant for the old one. */
const TIME_TO_READ = 500;

interface Props {
  label: string;
  action: () => Promise<unknown>;
  done: string;
}

/** For what destroys nothing, and so needs no confirmation. */
export function ActionButton({ label, action, done }: Props) {
  const [isBusy, setBusy] = useState(false);
  const isReady = useSettled(label, TIME_TO_READ) === label && !isBusy;
  const run = async () => {
    if (!isReady) return;
    setBusy(true);
    await action().then(
      () => announce(done),
      (error: unknown) => announce(`${label}: ${messageOf(error)}`, "bad"),
    );
    setBusy(false);
    refresh();
  };
  return (
    <button type="button" data-acts aria-disabled={!isReady} onClick={() => void run()}>
      {label}
    </button>
  );
}
