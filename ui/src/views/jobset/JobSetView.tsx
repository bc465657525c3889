import { endpoint, put, remove } from "../../api/http";
import { useApi } from "../../api/live";
import { useRights } from "../../api/rights";
import type { ChildJob, JobSet } from "../../api/types";
import { links } from "../../app/links";
import { navigate } from "../../app/location";
import { Badge, NamespaceTag } from "../../components/Badge";
import { ActionButton, Confirm, Opener } from "../../components/Dialog";
import { Events } from "../../components/Events";
import { Card, Columns, Page } from "../../components/Layout";
import { useWhy, WhyCard } from "../../components/Reasons";
import { Loaded } from "../../components/States";
import { LongTable } from "../../components/Table";
import { count, number } from "../../lib/format";
import { AllocationTable, useStatusFilter } from "../allocation/AllocationTable";
import { Graph } from "./Graph";
import { Attempts, Expiry, Verdict } from "./Lifetime";

interface Props {
  set: JobSet;
}

function urlOf({ metadata: { name, namespace } }: JobSet, ...route: string[]): string {
  return endpoint(["jobset", name, ...route], { namespace });
}

function Actions({ set }: Props) {
  const rights = useRights();
  const { name, namespace } = set.metadata;
  const { state, completionTime, activeMembers } = set.status;
  const maySteer = rights.may("submit-job", namespace) && !completionTime;
  const stops = activeMembers > 0 && `${count(activeMembers, "member")} will be stopped. `;
  const deleteSet = async () => {
    await remove(urlOf(set));
    navigate(links.jobSets);
  };
  return (
    <>
      {maySteer && state === "suspended" && (
        <ActionButton
          label="Resume"
          done={`Resumed ${name}`}
          action={() => put(urlOf(set, "resume"), {})}
        />
      )}
      {maySteer && state !== "suspended" && (
        <Opener label="Suspend">
          <Confirm
            title={`Suspend ${name}?`}
            verb="Suspend"
            danger
            done={`Suspended ${name}`}
            action={() => put(urlOf(set, "suspend"), {})}
          >
            <p>{stops}That counts as no failure, and what has finished stays finished.</p>
          </Confirm>
        </Opener>
      )}
      {rights.may("purge-job", namespace) && (
        <Opener label="Delete" class="danger">
          <Confirm
            title={`Delete ${name}?`}
            verb="Delete"
            danger
            done={`Deleted ${name}`}
            action={deleteSet}
          >
            <p>{stops}Its jobs and their logs are deleted. This cannot be undone.</p>
          </Confirm>
        </Opener>
      )}
    </>
  );
}

function Children({ set }: Props) {
  const nameOf = ({ name, state }: ChildJob) =>
    // Such a job may not have been made yet.
    /^(Waiting|Skipped|Suspended)$/.test(state) ? (
      name
    ) : (
      <a href={links.job(name, set.metadata.namespace)}>{name}</a>
    );
  return (
    <Card title="Jobs" flush>
      <LongTable
        label="Jobs"
        rows={set.status.jobs}
        perPage={10}
        keyOf={(job) => job.name}
        columns={[
          { title: "Job", cell: nameOf },
          {
            title: "State",
            cell: (job) => (
              <>
                <Badge state={job.state} />
                {job.state === "Failed" && <small>{job.message}</small>}
              </>
            ),
          },
          {
            title: "Succeeded",
            minor: true,
            cell: (job) => `${number(job.succeeded)} of ${number(job.completions)}`,
          },
          { title: "Restarts", minor: true, cell: (job) => job.restarts },
        ]}
      />
    </Card>
  );
}

function JobSetPage({ set }: Props) {
  const { name, namespace } = set.metadata;
  const why = useWhy("jobset", name, namespace);
  const [status, statusSelect] = useStatusFilter();
  const events = set.status.events.map(({ time, message }) => ({ at: time, message }));
  return (
    <Page
      title={name}
      crumbs={[{ label: "Job sets", href: links.jobSets }]}
      badges={
        <>
          <Badge state={set.status.state} />
          <NamespaceTag name={namespace} />
        </>
      }
      actions={<Actions set={set} />}
    >
      <Columns
        side={
          <>
            <Expiry set={set} />
            <Attempts set={set} />
          </>
        }
      >
        <Verdict set={set} />
        <WhyCard
          reasons={why.data?.Reasons.filter(({ Code }) => Code !== "ttl")}
          namespace={namespace}
        />
        <Card title="Order">
          <Graph set={set} />
        </Card>
        <Children set={set} />
        <Card title="Members" flush aside={<div class="toolbar">{statusSelect}</div>}>
          <AllocationTable
            url={urlOf(set, "allocations")}
            status={status}
            of="jobset"
            perPage={10}
          />
        </Card>
        {events.length > 0 && (
          <Card title="Events">
            <Events events={events} />
          </Card>
        )}
      </Columns>
    </Page>
  );
}

export function JobSetView({ name, namespace }: { name: string; namespace: string }) {
  const reading = useApi<JobSet>(endpoint(["jobset", name], { namespace }), "watch");
  return <Loaded reading={reading}>{(set) => <JobSetPage set={set} />}</Loaded>;
}
