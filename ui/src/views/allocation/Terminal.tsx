import { useCallback, useRef, useState } from "preact/hooks";
import { Exec } from "../../api/exec";
import { type Rights, useRights } from "../../api/rights";
import type { Allocation } from "../../api/types";
import { Select, TextField } from "../../components/Fields";
import { Empty } from "../../components/States";
import { useTask } from "../../lib/async";
import { runningTasksOf, tasksOf } from "./state";

interface Wish {
  allocation: string;
  task: string;
  command: string[];
}

/** A command beside a raw_exec task is one on the node itself, and needs a right of its own. */
export function enterableTasks(allocation: Allocation, rights: Rights): string[] {
  if (!rights.may("alloc-exec", allocation.Namespace)) return [];
  const mayEnterNode = rights.may("alloc-node-exec", allocation.Namespace);
  return tasksOf(allocation)
    .filter(({ Driver }) => mayEnterNode || Driver !== "raw_exec")
    .map(({ Name }) => Name);
}

/** Splits at spaces, but not within quotes. */
function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function Session({ wish }: { wish: Wish }) {
  const screen = useRef<HTMLDivElement>(null);
  const [status, setStatus] = useState("Connecting…");
  const converse = async (scope: AbortSignal) => {
    setStatus("Connecting…");
    const emulator = await import("./emulator").catch(() => undefined);
    if (!emulator) setStatus("The terminal could not be loaded. Reload the page to try again.");
    if (!emulator || scope.aborted || !screen.current) return;
    const terminal = emulator.openEmulator(screen.current, scope);
    const exec: Exec = new Exec(wish.allocation, wish.task, wish.command, {
      onOpen: () => {
        setStatus(`Connected to ${wish.task}`);
        exec.resize(terminal.cols, terminal.rows);
        terminal.focus();
      },
      onOutput: (data) => terminal.write(data),
      onEnd: setStatus,
    });
    terminal.onData((text) => exec.type(text));
    terminal.onResize(({ cols, rows }) => exec.resize(cols, rows));
    scope.addEventListener("abort", () => exec.close());
  };
  useTask(useCallback(converse, [wish]));
  return (
    <div class="console">
      <header>
        <span role="status">{status}</span>
        <span class="minor">Shift+Tab leaves the terminal</span>
      </header>
      <div class="screen">
        <div ref={screen} />
      </div>
    </div>
  );
}

/** Nothing runs until it is asked for here, so that no link can start a command. */
export function Terminal({ allocation }: { allocation: Allocation }) {
  const running = runningTasksOf(allocation);
  const tasks = enterableTasks(allocation, useRights()).filter((name) => running.includes(name));
  const [chosen, setTask] = useState("");
  const [command, setCommand] = useState("/bin/sh");
  const [wish, setWish] = useState<Wish>();
  // A command that was meant for a task that has ended must not run beside another.
  const task = chosen || tasks[0];
  const canStart = task !== undefined && tasks.includes(task);
  const choices = task && !canStart ? [...tasks, task] : tasks;
  if (tasks.length === 0 && !wish)
    return (
      <Empty icon="logs" title="No task is running">
        A terminal needs one to run beside.
      </Empty>
    );
  return (
    <>
      <form
        class="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          if (!canStart) return;
          setTask(task);
          setWish({ allocation: allocation.ID, task, command: wordsOf(command) });
        }}
      >
        {choices.length > 1 && (
          <Select label="Task" value={task ?? ""} onChange={setTask} options={choices} />
        )}
        <TextField label="Command" class="id" value={command} onChange={setCommand} required />
        <button class={wish ? "" : "primary"} data-acts disabled={!canStart}>
          {wish ? "Start again" : "Start"}
        </button>
        {wish && (
          <button type="button" onClick={() => setWish(undefined)}>
            Close
          </button>
        )}
      </form>
      {wish ? (
        <Session wish={wish} />
      ) : (
        <div class="console">
          <Empty title="No command is running">
            {canStart
              ? `It will run beside ${task}, with the same files and environment.`
              : "The chosen task is not running."}
          </Empty>
        </div>
      )}
    </>
  );
}
