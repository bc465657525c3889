import { useCallback, useState } from "preact/hooks";
import { interruptible, useTask } from "../lib/async";
import { ApiError } from "./http";
import type { Reading } from "./live";

type Question<T> = (signal: AbortSignal) => Promise<T>;

/** Asks a memoised question once. The answer to an earlier one is never given in its place. */
export function useAnswer<T>(question: Question<T> | null): Reading<T> {
  const [state, setState] = useState<Reading<T> & { question?: Question<T> }>({});
  useTask(
    useCallback(
      async (scope) => {
        if (!question) return;
        try {
          const data = await interruptible(scope, [], question);
          if (!scope.aborted) setState({ question, data });
        } catch (error) {
          setState({ question, error: ApiError.from(error) });
        }
      },
      [question],
    ),
  );
  return state.question === question ? state : {};
}
