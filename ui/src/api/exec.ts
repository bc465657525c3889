import { fromBase64, toBase64 } from "../lib/text";
import { ApiError, endpoint, request } from "./http";
import { token } from "./token";
import type { ExecInput, ExecOutput } from "./types";

interface Listener {
  onOpen(): void;
  onOutput(data: Uint8Array): void;
  /** Called once, with how it ended, unless `close` came first. */
  onEnd(message: string): void;
}

/** A browser hides why a WebSocket was refused, and a plain request is told. */
async function explainRefusal(url: string): Promise<string> {
  const error = await request(url).then(
    () => undefined,
    (cause: unknown) => ApiError.from(cause),
  );
  return error && error.status !== 400 ? error.message : "The command could not be started";
}

/** A command that runs beside a task, on a terminal. */
export class Exec {
  readonly #socket: WebSocket;

  constructor(allocation: string, task: string, command: string[], listener: Listener) {
    const url = endpoint(["client", "allocation", allocation, "exec"], {
      task,
      tty: true,
      command: JSON.stringify(command),
    });
    // A WebSocket can have no header of ours, and a URL would put the token in logs.
    const protocols = token.value ? ["drover", `bearer.${token.value}`] : ["drover"];
    this.#socket = new WebSocket(location.origin.replace(/^http/, "ws") + url, protocols);

    let ending: string | undefined;
    this.#socket.onopen = () => {
      ending = "The connection was lost";
      listener.onOpen();
    };
    this.#socket.onmessage = ({ data }: MessageEvent<string>) => {
      const { stdout, stderr, result } = JSON.parse(data) as ExecOutput;
      const output = stdout?.data ?? stderr?.data;
      if (output) listener.onOutput(fromBase64(output));
      if (result) ending = `Exited with code ${result.exit_code}`;
    };
    this.#socket.onclose = async () => listener.onEnd(ending ?? (await explainRefusal(url)));
  }

  type(text: string): void {
    this.#send({ stdin: { data: toBase64(new TextEncoder().encode(text)) } });
  }

  resize(width: number, height: number): void {
    this.#send({ tty_size: { width, height } });
  }

  close(): void {
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }

  #send(frame: ExecInput): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }
}
