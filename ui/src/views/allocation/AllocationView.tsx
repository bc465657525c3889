import { endpoint } from "../../api/http";
import { useApi } from "../../api/live";
import { useRights } from "../../api/rights";
import type { Allocation } from "../../api/types";
import { links } from "../../app/links";
import { Badge, NamespaceTag } from "../../components/Badge";
import { Page, Tabs } from "../../components/Layout";
import { Loaded } from "../../components/States";
import { shortId } from "../../lib/format";
import { AllocationActions } from "./AllocationActions";
import { AllocationOverview } from "./AllocationOverview";
import { Countdown } from "./Countdown";
import { Files } from "./Files";
import { Logs } from "./Logs";
import { stateOf } from "./state";
import { enterableTasks, Terminal } from "./Terminal";
import { UsageCharts } from "./UsageCharts";

function AllocationPage({ allocation, tab }: { allocation: Allocation; tab: string }) {
  const { ID, JobID, JobSet, Namespace } = allocation;
  const rights = useRights();
  const overview = { id: "", label: "Overview", View: AllocationOverview };
  const tabs = [
    overview,
    rights.may("read-logs", Namespace) && { id: "logs", label: "Logs", View: Logs },
    rights.may("read-fs", Namespace) && { id: "fs", label: "Files", View: Files },
    { id: "usage", label: "Usage", View: UsageCharts },
    enterableTasks(allocation, rights).length > 0 && {
      id: "exec",
      label: "Terminal",
      View: Terminal,
    },
  ].filter((each) => each !== false);
  const current = tabs.find(({ id }) => id === tab) ?? overview;
  return (
    <Page
      title={allocation.Name}
      crumbs={[
        JobSet
          ? { label: JobSet.Name, href: links.jobSet(JobSet.Name, Namespace) }
          : { label: "Jobs", href: links.jobs },
        { label: JobID, href: links.job(JobID, Namespace) },
      ]}
      badges={
        <>
          <span class="id muted">{shortId(ID)}</span>
          <Badge state={stateOf(allocation)} />
          <NamespaceTag name={Namespace} />
        </>
      }
      actions={<AllocationActions allocation={allocation} />}
    >
      <Countdown allocation={allocation} />
      <Tabs tabs={tabs} current={current.id} hrefOf={(id) => links.allocation(ID, id)} />
      <current.View allocation={allocation} />
    </Page>
  );
}

export function AllocationView({ id, tab }: { id: string; tab: string }) {
  const reading = useApi<Allocation>(endpoint(["allocation", id]), "watch");
  return (
    <Loaded reading={reading}>
      {(allocation) => <AllocationPage allocation={allocation} tab={tab} />}
    </Loaded>
  );
}
