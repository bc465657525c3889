import { useRights } from "../api/rights";
import { useParameter } from "../app/location";
import { Select } from "./Fields";

/** The namespace that a list is narrowed to, as the API takes it. */
export function useNamespace(): string {
  return useParameter("namespace")[0] || "*";
}

export function NamespaceSelect() {
  const [namespace, setNamespace] = useParameter("namespace");
  const { namespaces } = useRights();
  if (namespaces.length < 2) return null;
  return (
    <Select
      label="Namespace"
      value={namespace === "*" ? "" : namespace}
      onChange={setNamespace}
      options={[["", "All namespaces"], ...namespaces]}
    />
  );
}
