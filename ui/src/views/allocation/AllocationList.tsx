import { endpoint } from "../../api/http";
import { Page } from "../../components/Layout";
import { NamespaceSelect, useNamespace } from "../../components/NamespaceSelect";
import { AllocationTable, useStatusFilter } from "./AllocationTable";

export function AllocationList() {
  const [status, statusSelect] = useStatusFilter();
  const url = endpoint(["allocations"], { namespace: useNamespace() });
  return (
    <Page title="Allocations">
      <div class="toolbar">
        {statusSelect}
        <NamespaceSelect />
      </div>
      <div class="card">
        <AllocationTable url={url} status={status} pace="watch" />
      </div>
    </Page>
  );
}
