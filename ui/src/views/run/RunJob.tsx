import { useCallback, useState } from "preact/hooks";
import { useAnswer } from "../../api/question";
import { useRights } from "../../api/rights";
import type { Job, Plan } from "../../api/types";
import { links } from "../../app/links";
import { Confirm } from "../../components/Confirm";
import { OnClose } from "../../components/Dialog";
import { CodeField, Select } from "../../components/Fields";
import { type Crumb, Page } from "../../components/Layout";
import { Loaded, Note } from "../../components/States";
import { asJson, type Source, useSource } from "../job/source";
import { asSubmission, isDisruptive, isJobSet, parse, plan, register, type Spec } from "./plan";
import { PlanReport } from "./PlanReport";
import { planSets, type SetsPlan } from "./sets";
import { SetsPreview } from "./SetsPreview";

interface Draft {
  source: Source;
  namespace: string;
}

type Preview = { spec: Spec; plan: Plan } | SetsPlan;

async function previewOf({ source, namespace }: Draft, signal: AbortSignal): Promise<Preview> {
  if (isJobSet(source.text)) return planSets(source.text, namespace, signal);
  const spec = await parse(source, namespace, signal);
  return { spec, plan: await plan(spec, signal) };
}

function JobPreview({ draft, spec, plan }: { draft: Draft; spec: Spec; plan: Plan }) {
  return (
    <Confirm
      title={`Plan for ${spec.ID} in ${spec.Namespace}`}
      verb="Run"
      wide
      danger={isDisruptive(plan)}
      done={`Submitted ${spec.ID}`}
      leadsTo={links.job(spec.ID, spec.Namespace)}
      premise={null}
      action={() => register(spec, plan, asSubmission(draft.source))}
    >
      <PlanReport plan={plan} />
    </Confirm>
  );
}

function FileButton({ onText }: { onText: (text: string) => void }) {
  return (
    <label class="button">
      Open a file
      <input
        type="file"
        class="unseen"
        onChange={({ currentTarget }) => {
          void currentTarget.files?.[0]?.text().then(onText);
          currentTarget.value = "";
        }}
      />
    </label>
  );
}

interface EditorProps {
  title: string;
  crumbs: Crumb[];
  initial: Draft;
  /** Those to choose from, for a file that names none. */
  namespaces?: string[];
}

function Editor({ title, crumbs, initial, namespaces = [] }: EditorProps) {
  const [text, setText] = useState(initial.source.text);
  const [variables, setVariables] = useState(initial.source.variables);
  const [namespace, setNamespace] = useState(initial.namespace);
  const [draft, setDraft] = useState<Draft>();
  const ask = useCallback(
    async (signal: AbortSignal) => draft && previewOf(draft, signal),
    [draft],
  );
  const { data: preview, error } = useAnswer(ask);
  // What is left in the hidden field must not count.
  const hasVariables = /^[ \t]*variables?\b/m.test(text) && !isJobSet(text);
  const isPlanning = draft && !preview && !error;
  return (
    <Page title={title} crumbs={crumbs} actions={<FileButton onText={setText} />}>
      <form
        class="card card-body editor"
        onSubmit={(event) => {
          event.preventDefault();
          setDraft({ source: { text, variables: hasVariables ? variables : "" }, namespace });
        }}
      >
        <CodeField
          label="Job or job set, in HCL, JSON or YAML"
          rows={20}
          value={text}
          onChange={setText}
        />
        {hasVariables && (
          <CodeField label="Variables, in HCL" rows={3} value={variables} onChange={setVariables} />
        )}
        {error && (
          <Note tone="bad">
            <pre>{error.message}</pre>
          </Note>
        )}
        <footer>
          {namespaces.length > 1 && (
            <Select
              label="Namespace, if the file names none"
              value={namespace}
              onChange={setNamespace}
              options={namespaces}
            />
          )}
          <small>Nothing runs until you have seen the plan.</small>
          <button class="primary" disabled={!text.trim()}>
            {isPlanning ? "Planning…" : "Plan"}
          </button>
        </footer>
      </form>
      {draft && preview && (
        <OnClose.Provider value={() => setDraft(undefined)}>
          {"plan" in preview ? (
            <JobPreview draft={draft} {...preview} />
          ) : (
            <SetsPreview text={draft.source.text} namespace={draft.namespace} plan={preview} />
          )}
        </OnClose.Provider>
      )}
    </Page>
  );
}

const JOBS: Crumb = { label: "Jobs", href: links.jobs };

export function RunJob() {
  const rights = useRights();
  const namespaces = rights.namespaces.filter((name) => rights.mayRunJobs(name));
  const namespace = namespaces.includes("default") ? "default" : (namespaces[0] ?? "default");
  const initial = { source: { text: "", variables: "" }, namespace };
  return <Editor title="Run a job" crumbs={[JOBS]} initial={initial} namespaces={namespaces} />;
}

export function EditJob({ job: live }: { job: Job }) {
  // Somebody else's change must not wipe what has been typed. The plan will show it.
  const [job] = useState(live);
  return (
    <Loaded reading={useSource(job)}>
      {(source) => (
        <Editor
          title={`Edit ${job.ID}`}
          crumbs={[JOBS, { label: job.ID, href: links.job(job.ID, job.Namespace) }]}
          initial={{ source: source ?? asJson(job), namespace: job.Namespace }}
        />
      )}
    </Loaded>
  );
}
