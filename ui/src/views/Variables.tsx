import { useState } from "preact/hooks";
import { endpoint } from "../api/http";
import { useApi } from "../api/live";
import type { Variable } from "../api/types";
import { links } from "../app/links";
import { NamespaceTag } from "../components/Badge";
import { FilterField } from "../components/Fields";
import { Page, PairsCard } from "../components/Layout";
import { NamespaceSelect, useNamespace } from "../components/NamespaceSelect";
import { Empty, Loaded } from "../components/States";
import { PagedTable } from "../components/Table";
import { Relative } from "../components/Time";

export function VariableList({ prefix: initial }: { prefix: string }) {
  const [prefix, setPrefix] = useState(initial);
  return (
    <Page title="Variables">
      <div class="toolbar">
        <FilterField label="Path begins with" value={prefix} onChange={setPrefix} />
        <NamespaceSelect />
      </div>
      <div class="card">
        <PagedTable<Variable>
          label="Variables"
          url={endpoint(["vars"], { namespace: useNamespace(), prefix })}
          pace="watch"
          empty={
            <Empty icon="key" title={prefix ? "No variable matches" : "No variables"}>
              They are written with <code>drover var put</code>.
            </Empty>
          }
          keyOf={({ Namespace, Path }) => `${Namespace} ${Path}`}
          columns={[
            {
              title: "Path",
              cell: ({ Namespace, Path }) => (
                <>
                  <a href={links.variable(Path, Namespace)}>{Path}</a>{" "}
                  <NamespaceTag name={Namespace} />
                </>
              ),
            },
            { title: "Changed", cell: (variable) => <Relative at={variable.ModifyTime} /> },
          ]}
        />
      </div>
    </Page>
  );
}

/** Values stay covered until asked for, since a screen is often shared. */
export function VariableView({ path, namespace }: { path: string; namespace: string }) {
  const reading = useApi<Variable>(endpoint(["var", path], { namespace }), "watch");
  const [isRevealed, setRevealed] = useState(false);
  const covered = (items: object) =>
    Object.fromEntries(Object.keys(items).map((key) => [key, "••••••••"]));
  return (
    <Page
      title={path}
      crumbs={[{ label: "Variables", href: links.variables }]}
      badges={<NamespaceTag name={namespace} />}
      actions={
        reading.data && (
          <button onClick={() => setRevealed(!isRevealed)}>
            {isRevealed ? "Hide values" : "Show values"}
          </button>
        )
      }
    >
      <Loaded reading={reading}>
        {({ Items = {} }) => (
          <PairsCard title="Items" pairs={isRevealed ? Items : covered(Items)} />
        )}
      </Loaded>
    </Page>
  );
}
