import { endpoint } from "../api/http";
import { type Pace, useApi } from "../api/live";
import type { Evaluation } from "../api/types";
import { links } from "../app/links";
import { useParameter } from "../app/location";
import { Badge, Tag } from "../components/Badge";
import { Copyable } from "../components/Copy";
import { Select } from "../components/Fields";
import { Card, Columns, Facts, Page } from "../components/Layout";
import { IdLink, JobLink } from "../components/Links";
import { NamespaceSelect, useNamespace } from "../components/NamespaceSelect";
import { PlacementFailures } from "../components/PlacementFailures";
import { Empty, Loaded } from "../components/States";
import { PagedTable } from "../components/Table";
import { Relative } from "../components/Time";
import { shortId } from "../lib/format";

interface TableProps {
  namespace: string;
  job?: string;
  status?: string;
  pace?: Pace;
}

export function EvaluationTable({ pace, ...query }: TableProps) {
  return (
    <div class="card">
      <PagedTable<Evaluation>
        label="Evaluations"
        url={endpoint(["evaluations"], { ...query, reverse: true })}
        pace={pace}
        perPage={25}
        empty={<Empty icon="evaluation" title="No evaluations" />}
        keyOf={(row) => row.ID}
        columns={[
          { title: "Evaluation", cell: (row) => <IdLink id={row.ID} to={links.evaluation} /> },
          !query.job && {
            title: "Job",
            cell: (row) => <JobLink id={row.JobID} namespace={row.Namespace} />,
          },
          {
            title: "Status",
            cell: (row) => (
              <>
                <Badge state={row.Status} />{" "}
                {row.FailedTGAllocs && <Tag tone="warn">not all placed</Tag>}
              </>
            ),
          },
          { title: "Triggered by", minor: true, cell: (row) => row.TriggeredBy },
          { title: "Created", minor: true, cell: (row) => <Relative at={row.CreateTime} /> },
        ]}
      />
    </div>
  );
}

export function EvaluationList() {
  const [status, setStatus] = useParameter("status");
  return (
    <Page title="Evaluations">
      <div class="toolbar">
        <Select
          label="Status"
          value={status}
          onChange={setStatus}
          options={[["", "Any status"], "pending", "blocked", "complete", "canceled"]}
        />
        <NamespaceSelect />
      </div>
      <EvaluationTable namespace={useNamespace()} status={status} pace="watch" />
    </Page>
  );
}

function EvaluationPage({ evaluation }: { evaluation: Evaluation }) {
  const { ID, JobID, Namespace, PreviousEval, BlockedEval, DeploymentID, WaitUntil } = evaluation;
  const facts = {
    Job: <JobLink id={JobID} namespace={Namespace} />,
    "Triggered by": evaluation.TriggeredBy,
    Description: evaluation.StatusDescription,
    Created: <Relative at={evaluation.CreateTime} />,
    Due: WaitUntil && <Relative at={WaitUntil} />,
    Follows: PreviousEval && <IdLink id={PreviousEval} to={links.evaluation} />,
    "Goes on as": BlockedEval && <IdLink id={BlockedEval} to={links.evaluation} />,
    Deployment: DeploymentID && <IdLink id={DeploymentID} to={links.deployment} />,
    ID: <Copyable text={ID} label="the id" />,
  };
  return (
    <Page
      title={`Evaluation ${shortId(ID)}`}
      crumbs={[{ label: "Evaluations", href: links.evaluations }]}
      badges={<Badge state={evaluation.Status} />}
    >
      <Columns
        side={
          <Card title="Details">
            <Facts facts={facts} />
          </Card>
        }
      >
        {evaluation.FailedTGAllocs ? (
          <Card title="Placement failures" class="marked warn">
            <PlacementFailures failures={evaluation.FailedTGAllocs} />
          </Card>
        ) : (
          <div class="card">
            <Empty icon="check" tone="good" title="No placement failures">
              <a href={links.job(JobID, Namespace, "allocations")}>The job's allocations</a>
            </Empty>
          </div>
        )}
      </Columns>
    </Page>
  );
}

export function EvaluationView({ id }: { id: string }) {
  const reading = useApi<Evaluation>(endpoint(["evaluation", id]), "watch");
  return <Loaded reading={reading}>{(data) => <EvaluationPage evaluation={data} />}</Loaded>;
}
