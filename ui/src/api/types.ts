// The parts of the API's answers that the page reads.

export type Nanoseconds = number;
/** In RFC 3339. */
export type DateText = string;
export type TextMap = Record<string, string>;

export interface Capabilities {
  ACLs: boolean;
  Management: boolean;
  Namespaces: Record<string, string[]>;
  Node: string[];
  ListsVariables: boolean;
}

export interface Token {
  Name: string;
  Type: string;
  Policies: string[] | null;
  ExpirationTime?: DateText | null;
}

export type Kind = "job" | "jobset" | "allocation" | "evaluation" | "deployment" | "node" | "zone";

export interface Match {
  Kind: Kind;
  ID: string;
  Name: string;
  Namespace: string;
}

export interface Reason {
  Code: string;
  Message: string;
  Since: Nanoseconds;
  Until: Nanoseconds;
  Remedy: string;
}

export interface Why {
  State: string;
  Reasons: Reason[];
}

export interface Trouble extends Match, Why {
  Failing: boolean;
  Failure: { AllocID: string; Task: string; Message: string; Time: Nanoseconds } | null;
}

export interface Zone {
  Name: string;
  State: string;
  Nodes: number;
  Unhealthy: number;
  Waiting: number;
  Held: boolean;
}

export interface Overview {
  Troubles: Trouble[];
  MoreTroubles: number;
  Zones: Zone[] | null;
  Nodes: Record<"Ready" | "Draining" | "Ineligible" | "NotReady" | "Down", number> | null;
  Capacity: Record<"CPU" | "MemoryMB" | "DiskMB", { Total: number; Used: number }> | null;
  Jobs: Record<"Pending" | "Running" | "Dead", number>;
  Allocations: Record<"Starting" | "Running" | "Unknown", number>;
}

export interface MapAllocation {
  ID: string;
  Name: string;
  JobID: string;
  Namespace: string;
  State: "starting" | "running" | "stopping" | "unknown";
}

export interface MapNode {
  ID: string;
  Name: string;
  Status: "ready" | "down" | "not ready";
  Eligible: boolean;
  Draining: boolean;
  Taints: string[];
  CPU: number;
  Memory: number;
  Count: number;
  Allocations: MapAllocation[];
}

export interface MapZone {
  Name: string;
  State: string;
  Nodes: MapNode[];
}

export interface Move {
  AllocID: string;
  Name: string;
  From: string;
  To: string;
  NextID: string;
  State: "waiting" | "starting" | "stopping";
}

export interface ClusterMap {
  Zones: MapZone[];
  Detailed: boolean;
  Moves: Move[];
}

export interface Service {
  Checks?: object[] | null;
}

export interface Task {
  Name: string;
  Services?: Service[] | null;
  Driver: string;
  KillTimeout: Nanoseconds;
  Lifecycle?: { Hook: string; Sidecar: boolean } | null;
  Resources: { CPU: number; Cores: number; MemoryMB: number };
}

export interface Group {
  Name: string;
  Count: number;
  Services?: Service[] | null;
  Tasks: Task[];
  /** Only if it comes from a Kubernetes Job. */
  Pod?: { FailureRules: object[] } | null;
}

export interface JobKey {
  ID: string;
  Namespace: string;
}

interface JobBase extends JobKey {
  Type: "service" | "batch" | "system" | "sysbatch";
  Status: "pending" | "running" | "dead";
  Stop: boolean;
  Priority: number;
  NodePool: string;
  Datacenters: string[] | null;
  ParentID: string;
  SubmitTime: Nanoseconds;
  CreateIndex: number;
  JobModifyIndex: number;
}

export interface Job extends JobBase {
  Version: number;
  Stable: boolean;
  Meta?: TextMap | null;
  TaskGroups: Group[];
  Periodic?: { Spec?: string; Specs?: string[] | null; TimeZone?: string } | null;
  ParameterizedJob?: object | null;
  /** A dispatched job keeps the `ParameterizedJob` of its parent. */
  Dispatched?: boolean;
  JobSet?: { Name: string } | null;
}

export interface JobStub extends JobBase {
  Periodic: boolean;
  ParameterizedJob: boolean;
  JobSummary: JobSummary;
}

export type Tally = Record<
  "Queued" | "Starting" | "Running" | "Complete" | "Failed" | "Lost" | "Unknown",
  number
>;

export interface JobSummary {
  Summary: Record<string, Tally>;
  SlotsFailed: number;
}

export interface Submission {
  Source: string;
  Format: string;
  Variables: string;
  VariableFlags?: TextMap | null;
}

export type Change = "Added" | "Deleted" | "Edited" | "None";

export interface FieldDiff {
  Type: Change;
  Name: string;
  Old: string;
  New: string;
  Annotations?: string[] | null;
}

/** Of a job, a group, a task or any block in them. */
export interface Diff {
  Type: Change;
  Name?: string;
  Fields?: FieldDiff[] | null;
  Objects?: Diff[] | null;
  TaskGroups?: Diff[] | null;
  Tasks?: Diff[] | null;
  Annotations?: string[] | null;
}

export interface Versions {
  Versions: Job[];
  Diffs: Diff[] | null;
}

export interface PlacementFailure {
  NodesInPool: number;
  NodesEvaluated: number;
  ConstraintFiltered: Record<string, number> | null;
  DimensionExhausted: Record<string, number> | null;
  CoalescedFailures: number;
  Nodes: { NodeID: string; NodeName: string; Reason: string }[];
}

export type PlacementFailures = Record<string, PlacementFailure> | null;

export type GroupChanges = Record<
  "Place" | "DestructiveUpdate" | "InPlaceUpdate" | "Stop" | "Ignore" | "Migrate" | "Canary",
  number
>;

export interface Plan {
  Diff: Diff;
  Annotations: {
    DesiredTGUpdates: Record<string, GroupChanges>;
    PreemptedAllocs: { ID: string; Name: string }[];
  };
  FailedTGAllocs: PlacementFailures;
  JobModifyIndex: number;
  Warnings: string;
}

export interface Rollout {
  AutoRevert: boolean;
  AutoPromote: boolean;
  Promoted: boolean;
  RequireProgressBy: DateText;
  DesiredCanaries: number;
  /** With those that have ended. */
  PlacedCanaries: string[];
  DesiredTotal: number;
  PlacedAllocs: number;
  HealthyAllocs: number;
  UnhealthyAllocs: number;
}

export interface Deployment {
  ID: string;
  Namespace: string;
  JobID: string;
  JobVersion: number;
  IsRollback: boolean;
  Status: string;
  StatusDescription: string;
  TaskGroups: Record<string, Rollout>;
  CreateTime: Nanoseconds;
}

export interface Evaluation {
  ID: string;
  Namespace: string;
  JobID: string;
  TriggeredBy: string;
  Status: string;
  StatusDescription: string;
  PreviousEval: string;
  BlockedEval: string;
  DeploymentID: string;
  WaitUntil?: DateText;
  FailedTGAllocs: PlacementFailures;
  CreateTime: Nanoseconds;
}

export interface TaskEvent {
  Type: string;
  Time: Nanoseconds;
  DisplayMessage: string;
  Details: TextMap | null;
  FailsTask: boolean;
  ExitCode: number;
  Signal: number;
  KillTimeout: Nanoseconds;
}

export interface TaskState {
  State: "pending" | "running" | "dead";
  Failed: boolean;
  Restarts: number;
  Events: TaskEvent[];
}

export interface AllocationStub {
  ID: string;
  Name: string;
  Namespace: string;
  JobID: string;
  JobVersion: number;
  TaskGroup: string;
  NodeID: string;
  NodeName: string;
  EvalID: string;
  ClientStatus: "pending" | "running" | "complete" | "failed" | "lost" | "unknown";
  ClientDescription: string;
  DesiredDescription: string;
  Outcome: "" | "succeeded" | "failed" | "interrupted" | "lost";
  Stop: {
    Cause: string;
    Since: Nanoseconds;
    Deadline: Nanoseconds;
    OverrodeBudget: boolean;
  } | null;
  DeploymentStatus: { Canary: boolean; Healthy: boolean | null } | null;
  JobSet?: { Name: string; Member: string; Attempt: number };
  PreviousAllocation: string;
  NextAllocation: string;
  TaskStates: Record<string, TaskState>;
  CreateTime: Nanoseconds;
  ModifyTime: Nanoseconds;
}

export interface Allocation extends AllocationStub {
  Job: Job;
  AllocatedResources: {
    Tasks: Record<string, { Cpu: { CpuShares: number }; Memory: { MemoryMB: number } }>;
    Shared: { Ports: { Label: string; Value: number; HostIP: string }[] };
  };
}

export interface Check {
  ID: string;
  Check: string;
  Service: string;
  Status: string;
  Output: string;
}

export interface Usage {
  Timestamp: Nanoseconds;
  Tasks: Record<
    string,
    { ResourceUsage: { CpuStats: { TotalTicks: number }; MemoryStats: { Usage: number } } }
  >;
}

export interface FileInfo {
  Name: string;
  IsDir: boolean;
  Size: number;
  FileMode: string;
  ModTime: DateText;
}

export interface Taint {
  Key: string;
  Value: string;
  Effect: string;
  TimeAdded: Nanoseconds;
}

export interface NodeStub {
  ID: string;
  Name: string;
  Address: string;
  Zone: string;
  NodeClass: string;
  NodePool: string;
  InstanceID: string;
  Status: "ready" | "down";
  StatusDescription: string;
  SchedulingEligibility: "eligible" | "ineligible";
  DrainStrategy: (DrainSpec & { StartedAt: DateText; ForceDeadline?: DateText }) | null;
  LastDrain: { Status: string; UpdatedAt: DateText; Meta: TextMap | null } | null;
  Taints: Taint[];
  Drivers: Record<string, { Healthy: boolean; HealthDescription: string }>;
  NodeResources: { Cpu: { CpuShares: number }; Memory: { MemoryMB: number } };
}

export interface ClusterNode extends NodeStub {
  Attributes: TextMap | null;
  Meta: TextMap | null;
  MaxKillTimeout: Nanoseconds;
  Events: { Message: string; Timestamp: DateText }[];
}

export interface DrainSpec {
  /** 0 for none. */
  Deadline: Nanoseconds;
  Force: boolean;
  IgnoreSystemJobs: boolean;
}

export interface ForecastMove {
  AllocID: string;
  Name: string;
  FromName: string;
  ToName?: string;
  After: Nanoseconds;
  OverridesBudget: boolean;
}

export interface Forecast {
  Moves: ForecastMove[];
  Stops: ForecastMove[];
  Unplaced: { JobID: string; Namespace: string; TaskGroup: string; Count: number }[];
  Blocked: Reason[];
  Duration: Nanoseconds;
  Finishes: boolean;
}

export interface ReplicatedJob {
  name: string;
  replicas?: number | null;
  dependsOn?: { name: string; status?: string | null }[] | null;
}

export interface ChildJob {
  name: string;
  replicatedJob: string;
  state: string;
  message: string;
  completions: number;
  succeeded: number;
  restarts: number;
}

export interface JobSetStub {
  metadata: { name: string; namespace: string; uid: string; creationTimestamp: DateText };
  spec: {
    replicatedJobs: ReplicatedJob[];
    suspend: boolean;
    startupPolicy?: { startupPolicyOrder?: string } | null;
    failurePolicy?: { maxRestarts?: number | null } | null;
    ttlSecondsAfterFinished?: number | null;
  };
  status: {
    state: "running" | "restarting" | "suspended" | "completed" | "failed" | "deleted";
    createIndex: number;
    restarts: number;
    restartsCountTowardsMax: number;
    activeMembers: number;
    attemptStartTime: DateText;
    completionTime?: DateText;
    expirationTime?: DateText;
    conditions: { type: string; status: string; message: string }[];
    earlierAttempts: { attempt: number; startTime: DateText; endTime: DateText; cause: string }[];
    events: { time: DateText; reason: string; message: string }[];
  };
}

export interface JobSet extends JobSetStub {
  status: JobSetStub["status"] & { jobs: ChildJob[] };
}

export interface SubmittedSet {
  Name: string;
  Namespace: string;
  /** Empty if no set has that name yet. */
  UID: string;
  /** As the set would be. An older server gives neither. */
  Suspended?: boolean;
  TTLSeconds?: number | null;
}

export interface JobSetReceipt {
  JobSets: SubmittedSet[];
  Warnings: string;
}

export interface Server {
  Name: string;
  Addr: string;
  Port: number;
  Status: string;
  Tags: { dc: string; drover: string };
}

export interface Variable {
  Namespace: string;
  Path: string;
  Items?: TextMap;
  ModifyTime: Nanoseconds;
}
