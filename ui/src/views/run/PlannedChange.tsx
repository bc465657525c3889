import { useCallback, useState } from "preact/hooks";
import type { Premise } from "../../api/premise";
import { useAnswer } from "../../api/question";
import type { Plan } from "../../api/types";
import { Confirm } from "../../components/Confirm";
import { Loading, Note } from "../../components/States";
import { isDisruptive, plan, type Spec } from "./plan";
import { PlanReport } from "./PlanReport";

interface Props {
  title: string;
  verb: string;
  done: string;
  premise: Premise;
  /** The job as it would be. What it is when the dialog opens counts. */
  spec: Spec;
  apply: (spec: Spec, plan: Plan) => Promise<unknown>;
}

/** A confirmation that can be given only once the plan is shown. */
export function PlannedChange({ spec: given, apply, ...texts }: Props) {
  const [spec] = useState(given);
  const { data, error } = useAnswer(
    useCallback((signal: AbortSignal) => plan(spec, signal), [spec]),
  );
  return (
    <Confirm
      {...texts}
      wide
      danger={data && isDisruptive(data)}
      action={data && (() => apply(spec, data))}
    >
      {data && <PlanReport plan={data} />}
      {error && <Note tone="bad">{error.message}</Note>}
      {!data && !error && <Loading label="Planning" />}
    </Confirm>
  );
}
