import { Page } from "../components/Layout";
import { Empty } from "../components/States";
import { AllocationList } from "../views/allocation/AllocationList";
import { AllocationView } from "../views/allocation/AllocationView";
import { EvaluationList, EvaluationView } from "../views/Evaluations";
import { Find, FindDeployment } from "../views/Find";
import { JobList } from "../views/job/JobList";
import { JobView } from "../views/job/JobView";
import { JobSetList } from "../views/jobset/JobSetList";
import { JobSetView } from "../views/jobset/JobSetView";
import { MapView } from "../views/map/MapView";
import { NodeList } from "../views/node/NodeList";
import { NodeView } from "../views/node/NodeView";
import { Overview } from "../views/overview/Overview";
import { RunJob } from "../views/run/RunJob";
import { Servers } from "../views/Servers";
import { TokenView } from "../views/SignIn";
import { VariableList, VariableView } from "../views/Variables";
import { links } from "./links";
import type { Route } from "./routes";

function Unknown() {
  return (
    <Page title="No such page">
      <Empty icon="search" title="Drover has no view at this address">
        Search for a name or an id above, or go to the <a href={links.overview}>overview</a>.
      </Empty>
    </Page>
  );
}

export function View({ route }: { route: Route }) {
  switch (route.view) {
    case "overview":
      return <Overview />;
    case "map":
      return <MapView />;
    case "jobs":
      return <JobList />;
    case "job":
      return <JobView job={{ ID: route.id, Namespace: route.namespace }} tab={route.tab} />;
    case "run":
      return <RunJob />;
    case "jobsets":
      return <JobSetList />;
    case "jobset":
      return <JobSetView name={route.id} namespace={route.namespace} />;
    case "allocations":
      return <AllocationList />;
    case "allocation":
      return <AllocationView id={route.id} tab={route.tab} />;
    case "nodes":
      return <NodeList />;
    case "node":
      return <NodeView id={route.id} />;
    case "evaluations":
      return <EvaluationList />;
    case "evaluation":
      return <EvaluationView id={route.id} />;
    case "deployment":
      return <FindDeployment id={route.id} />;
    case "variables":
      return <VariableList prefix={route.prefix} />;
    case "variable":
      return <VariableView path={route.id} namespace={route.namespace} />;
    case "servers":
      return <Servers />;
    case "token":
      return <TokenView />;
    case "find":
      return <Find text={route.text} kind={route.kind} tab={route.tab} />;
    case "unknown":
      return <Unknown />;
  }
}
