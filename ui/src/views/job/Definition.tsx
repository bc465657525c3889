import { useState } from "preact/hooks";
import type { Job } from "../../api/types";
import { Checkbox } from "../../components/Fields";
import { Card } from "../../components/Layout";
import { Loaded } from "../../components/States";
import { asJson, useSource } from "./source";

export function Definition({ job }: { job: Job }) {
  const [wantsJson, setWantsJson] = useState(false);
  return (
    <Loaded reading={useSource(job)}>
      {(source) => (
        <>
          <Card
            title={`Version ${job.Version}, ${source && !wantsJson ? "as submitted" : "as stored"}`}
            aside={source && <Checkbox label="JSON" value={wantsJson} onChange={setWantsJson} />}
          >
            <pre tabIndex={0}>{(source && !wantsJson ? source : asJson(job)).text}</pre>
          </Card>
          {source?.variables && !wantsJson && (
            <Card title="Variables">
              <pre tabIndex={0}>{source.variables}</pre>
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
