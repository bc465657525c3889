import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Capabilities } from "./types";

export type Capability =
  | "alloc-exec"
  | "alloc-lifecycle"
  | "alloc-node-exec"
  | "deregister-job"
  | "fail-deployment"
  | "force-periodic-job"
  | "list-jobs"
  | "pause-deployment"
  | "plan-job"
  | "promote-deployment"
  | "purge-job"
  | "read-fs"
  | "read-job"
  | "read-logs"
  | "register-job"
  | "revert-job"
  | "scale-job"
  | "submit-job";

/** What the caller may do. It only decides what is shown: the agent judges every request. */
export class Rights {
  readonly hasAcls: boolean;
  readonly listsVariables: boolean;
  readonly #isUnlimited: boolean;
  readonly #namespaces: Map<string, string[]>;
  readonly #nodes: string[];

  constructor(capabilities: Capabilities) {
    this.hasAcls = capabilities.ACLs;
    this.listsVariables = capabilities.ListsVariables;
    this.#isUnlimited = !capabilities.ACLs || capabilities.Management;
    this.#namespaces = new Map(Object.entries(capabilities.Namespaces));
    this.#nodes = capabilities.Node;
  }

  get namespaces(): string[] {
    return [...this.#namespaces].filter(([, granted]) => granted.length > 0).map(([name]) => name);
  }

  get allowsNothing(): boolean {
    if (this.#isUnlimited || this.listsVariables) return false;
    return this.namespaces.length === 0 && this.#nodes.length === 0;
  }

  may(capability: Capability, namespace: string): boolean {
    return this.#isUnlimited || (this.#namespaces.get(namespace)?.includes(capability) ?? false);
  }

  maySomewhere(capability: Capability): boolean {
    return this.#isUnlimited || this.namespaces.some((name) => this.may(capability, name));
  }

  mayNodes(capability: "read" | "write"): boolean {
    return this.#isUnlimited || this.#nodes.includes(capability);
  }

  /** Nothing is run from this page without its plan. */
  mayRunJobs(namespace: string): boolean {
    return this.may("plan-job", namespace) && this.may("register-job", namespace);
  }
}

export const NO_RIGHTS = new Rights({
  ACLs: true,
  Management: false,
  Namespaces: {},
  Node: [],
  Operator: [],
  Agent: [],
  ListsVariables: false,
});
export const RightsContext = createContext(NO_RIGHTS);
export const useRights = (): Rights => useContext(RightsContext);
