import { links } from "../../app/links";
import { Confirm } from "../../components/Confirm";
import { Note } from "../../components/States";
import { useNow } from "../../lib/clock";
import { effectsOf, factsOf, planSets, type SetsPlan, submitSets } from "./sets";

interface Props {
  text: string;
  /** For the sets that name none. */
  namespace: string;
  plan: SetsPlan;
}

export function SetsPreview({ text, namespace, plan }: Props) {
  const now = useNow();
  const sets = plan.changes.map((change) => ({ ...change.next, effects: effectsOf(change, now) }));
  const names = sets.map(({ Name }) => Name).join(", ");
  const [first] = sets;
  return (
    <Confirm
      title={`Run ${names}?`}
      verb="Run"
      danger={sets.some(({ effects }) => effects.some(({ isHarmful }) => isHarmful))}
      done={`Submitted ${names}`}
      leadsTo={first && links.jobSet(first.Name, first.Namespace)}
      premise={{
        subject: "A job set of this file",
        facts: factsOf(plan),
        reread: async () => factsOf(await planSets(text, namespace)),
      }}
      action={() => submitSets(text, namespace)}
    >
      {sets.map(({ Name, Namespace, effects }) => (
        <section key={`${Namespace} ${Name}`} class="stack tight">
          <h3>
            {Name} in {Namespace}
          </h3>
          {effects.map((effect, index) =>
            effect.isHarmful ? (
              <Note key={index} tone="warn">
                {effect.text}
              </Note>
            ) : (
              <p key={index}>{effect.text}</p>
            ),
          )}
        </section>
      ))}
      {plan.warnings && <Note tone="warn">{plan.warnings.trim()}</Note>}
    </Confirm>
  );
}
