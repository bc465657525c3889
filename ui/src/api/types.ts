// The API's answers. tests/api/page_types_test.cpp makes this from src/agent/api/types.

export type Nanoseconds = number;
/** In RFC 3339. */
export type DateText = string;

export interface ActionSpec {
  Name: string;
  Command: string;
  Args: string[];
}

export interface AffinitySpec {
  LTarget: string;
  Operand: string;
  RTarget: string;
  Weight: number;
}

export interface AgentConfig {
  NodeName: string;
  Region: string;
  Datacenter: string;
  BindAddr: string;
  DataDir: string;
  Version: AgentVersion;
  ACL: Switch;
  UI: Switch;
}

export interface AgentSelf {
  config: AgentConfig;
  member: unknown;
  stats: AgentStats;
}

export interface AgentStats {
  nomad?: ServerStats;
  client?: ClientStats;
}

export interface AgentVersion {
  Version: string;
  VersionMetadata: string;
}

export interface AllocCni {
  Args: Record<string, string>;
}

export interface AllocCounts {
  Starting: number;
  Running: number;
  Unknown: number;
}

export interface AllocDns {
  Servers: string[];
  Searches: string[];
  Options: string[];
}

export interface AllocHealth {
  Canary: boolean;
  Timestamp: DateText;
  Healthy: boolean | null;
  ModifyIndex: number;
}

export interface AllocNetwork {
  IP: string;
  Mode: string;
  ReservedPorts: AllocPort[];
  DynamicPorts: AllocPort[];
  Hostname: string;
  DNS?: AllocDns;
  CNI?: AllocCni;
}

export interface AllocNetworkStatus {
  InterfaceName: string;
  Address: string;
  AddressIPv6: string;
  DNS: AllocDns | null;
}

export interface AllocPort {
  Label: string;
  Value: number;
  To: number;
  HostIP: string;
  HostNetwork: string;
  IgnoreCollision: boolean;
}

export interface AllocUsage {
  ResourceUsage: ResourceUsage;
  Tasks: Record<string, TaskUsage>;
  Timestamp: Nanoseconds;
}

export interface Allocation extends AllocationStub {
  Resources: LegacyResources;
  SharedResources: LegacyResources;
  AllocModifyIndex: number;
  TaskResources: Record<string, LegacyTaskResources>;
  Metrics: Record<string, string>;
  Job: Job;
}

export interface AllocationStub {
  ID: string;
  EvalID: string;
  Name: string;
  Namespace: string;
  NodeID: string;
  NodeName: string;
  JobID: string;
  JobType: string;
  JobVersion: number;
  TaskGroup: string;
  DesiredStatus: string;
  DesiredDescription: string;
  ClientStatus: "pending" | "running" | "complete" | "failed" | "lost" | "unknown";
  ClientDescription: string;
  DeploymentID: string;
  DeploymentStatus: AllocHealth | null;
  Outcome: "" | "succeeded" | "failed" | "interrupted" | "lost";
  Stop: StopOrder | null;
  DesiredTransition: Transition;
  JobSet?: SetMembership;
  PreviousAllocation: string;
  NextAllocation: string;
  FollowupEvalID: string;
  PreemptedByAllocation: string;
  PreemptedAllocations: string[];
  RescheduleTracker: Reschedules | null;
  CreateIndex: number;
  ModifyIndex: number;
  CreateTime: Nanoseconds;
  ModifyTime: Nanoseconds;
  TaskStates?: Record<string, TaskState>;
  NetworkStatus?: AllocNetworkStatus;
  AllocatedResources?: Allotment;
}

export interface Allotment {
  Tasks: Record<string, TaskAllotment>;
  Shared: SharedAllotment;
}

export interface ArtifactSpec {
  GetterSource: string;
  RelativeDest: string;
  GetterMode: string;
  GetterInsecure: boolean;
  Chown: boolean;
  GetterOptions: Record<string, string>;
  GetterHeaders: Record<string, string>;
}

export interface AuthMethodStub {
  Name: string;
  Type: string;
  Default: boolean;
  CreateIndex: number;
  ModifyIndex: number;
}

export interface AuthUrl {
  AuthURL: string;
}

export interface Capabilities {
  ACLs: boolean;
  Management: boolean;
  Namespaces: Record<string, string[]>;
  Node: string[];
  Operator: string[];
  Agent: string[];
  ListsVariables: boolean;
}

export interface ChangeScriptSpec {
  Command: string;
  Args: string[];
  Timeout: Nanoseconds;
  FailOnError: boolean;
}

export interface CheckRestartSpec {
  Limit: number;
  Grace: Nanoseconds;
  IgnoreWarnings: boolean;
}

export interface CheckResult {
  ID: string;
  Check: string;
  Group: string;
  Task: string;
  Service: string;
  Mode: string;
  Status: string;
  StatusCode: number;
  Output: string;
  Timestamp: number;
}

export interface CheckSpec {
  Name: string;
  Type: string;
  Interval: Nanoseconds;
  Timeout: Nanoseconds;
  PortLabel: string;
  AddressMode: string;
  Protocol: string;
  Method: string;
  Path: string;
  Header: Record<string, string[]>;
  Body: string;
  TLSServerName: string;
  TLSSkipVerify: boolean;
  TaskName: string;
  Command: string;
  Args: string[];
  InitialStatus: string;
  SuccessBeforePassing: number;
  FailuresBeforeWarning: number;
  FailuresBeforeCritical: number;
  OnUpdate: string;
  CheckRestart: CheckRestartSpec | null;
  Notes: string;
  InitialDelay: Nanoseconds;
  IsStartup: boolean;
  GRPCService: string;
  GRPCUseTLS: boolean;
}

export interface ChildJob {
  name: string;
  replicatedJob: string;
  state: string;
  reason: string;
  message: string;
  completions: number;
  active: number;
  ready: number;
  succeeded: number;
  failed: number;
  restarts: number;
}

export interface ClientStats {
  node_id: string;
}

export interface ClusterCapacity {
  CPU: Share;
  MemoryMB: Share;
  DiskMB: Share;
}

export interface ClusterMap {
  Detailed: boolean;
  Zones: MapZone[];
  Moves: Move[];
}

export interface CniSpec {
  Args: Record<string, string>;
}

export interface ConstraintSpec {
  LTarget: string;
  Operand: string;
  RTarget: string;
}

export interface CpuStats {
  Percent: number;
  UserMode: number;
  SystemMode: number;
  TotalTicks: number;
  ThrottledPeriods: number;
  ThrottledTime: Nanoseconds;
  Measured: string[];
}

export interface DailyWindowSpec {
  Start: string;
  End: string;
  Timezone: string;
}

export interface Deployment {
  ID: string;
  Namespace: string;
  JobID: string;
  JobVersion: number;
  JobModifyIndex: number;
  JobSpecModifyIndex: number;
  JobCreateIndex: number;
  IsMultiregion: boolean;
  IsRollback: boolean;
  Status: string;
  StatusDescription: string;
  TaskGroups: Record<string, Rollout>;
  CreateIndex: number;
  ModifyIndex: number;
  CreateTime: Nanoseconds;
  ModifyTime: Nanoseconds;
}

export interface DeviceSpec {
  Name: string;
  Count: number;
  Constraints: ConstraintSpec[];
  Affinities: AffinitySpec[];
}

export interface Diff {
  Type: "Added" | "Deleted" | "Edited" | "None";
  ID?: string;
  Name?: string;
  Fields: FieldDiff[];
  Objects: Diff[];
  TaskGroups?: Diff[];
  Tasks?: Diff[];
  Annotations?: string[];
  Updates?: Record<string, number>;
}

export interface DisconnectStrategySpec {
  LostAfter: Nanoseconds;
  StopOnClientAfter: Nanoseconds | null;
  Replace: boolean;
  Reconcile: string;
}

export interface DispatchPayloadSpec {
  File: string;
}

export interface DisruptionBudgetSpec {
  MinAvailable: unknown;
  MaxUnavailable: unknown;
}

export interface DnsSpec {
  Servers: string[];
  Searches: string[];
  Options: string[];
  ExtendsNodes: boolean;
}

export interface DrainRecord {
  Status: string;
  StartedAt: DateText;
  UpdatedAt: DateText;
  Meta: Record<string, string>;
}

export interface DrainStrategy {
  Deadline: Nanoseconds;
  IgnoreSystemJobs: boolean;
  Force: boolean;
  StartedAt: DateText;
  ForceDeadline?: DateText;
}

export interface Driver {
  Detected: boolean;
  Healthy: boolean;
  HealthDescription: string;
  UpdateTime: DateText;
  Attributes: Record<string, string>;
}

export interface EphemeralDiskSpec {
  SizeMB: number;
  Sticky: boolean;
  Migrate: boolean;
}

export interface Evaluation {
  ID: string;
  Namespace: string;
  JobID: string;
  JobModifyIndex: number;
  Type: string;
  Priority: number;
  TriggeredBy: string;
  Status: string;
  StatusDescription: string;
  PreviousEval: string;
  BlockedEval: string;
  NextEval: string;
  NodeID: string;
  DeploymentID: string;
  Wait: Nanoseconds;
  WaitUntil?: DateText;
  FailedTGAllocs: Record<string, PlacementFailure> | null;
  QueuedAllocations: Record<string, number>;
  CreateIndex: number;
  ModifyIndex: number;
  CreateTime: Nanoseconds;
  ModifyTime: Nanoseconds;
}

export interface ExchangedToken {
  Token: Token;
  Index: number;
}

export interface ExecData {
  data?: string;
  close?: boolean;
}

export interface ExecInput {
  stdin?: ExecData;
  tty_size?: TerminalSize;
}

export interface ExecOutput {
  stdout?: ExecData;
  stderr?: ExecData;
  exited?: boolean;
  result?: ExecResult;
}

export interface ExecResult {
  exit_code: number;
}

export interface FieldDiff {
  Type: "Added" | "Deleted" | "Edited" | "None";
  Name: string;
  Old: string;
  New: string;
  Annotations?: string[];
}

export interface FileFrame {
  Data: string;
  File: string;
  Offset: number;
  FileEvent?: string;
}

export interface FileInfo {
  Name: string;
  IsDir: boolean;
  Size: number;
  FileMode: string;
  ModTime: DateText;
  ContentType: string;
}

export interface Forecast {
  Moves: ForecastMove[];
  Stops: ForecastMove[];
  Unplaced: Unplaced[];
  Blocked: Reason[];
  Duration: Nanoseconds;
  Finishes: boolean;
}

export interface ForecastMove {
  AllocID: string;
  Name: string;
  JobID: string;
  Namespace: string;
  Cause: string;
  After: Nanoseconds;
  OverridesBudget: boolean;
  From: string;
  FromName: string;
  To?: string;
  ToName?: string;
}

export interface GroupChanges {
  Place: number;
  DestructiveUpdate: number;
  InPlaceUpdate: number;
  Stop: number;
  Ignore: number;
  Migrate: number;
  Canary: number;
  Preemptions: number;
}

export interface GroupSpec {
  Name: string;
  Count: number;
  Tasks: TaskSpec[];
  Meta: Record<string, string>;
  Constraints: ConstraintSpec[];
  Affinities: AffinitySpec[];
  Spreads: SpreadSpec[];
  Networks: NetworkSpec[];
  EphemeralDisk: EphemeralDiskSpec;
  RestartPolicy: RestartPolicySpec;
  ShutdownDelay: Nanoseconds | null;
  ReschedulePolicy: ReschedulePolicySpec | null;
  MaxRunDuration: Nanoseconds | null;
  Scaling: ScalingSpec | null;
  Update: UpdateStrategySpec | null;
  Migrate: MigrateStrategySpec | null;
  Disconnect: DisconnectStrategySpec | null;
  Tolerations: TolerationSpec[];
  DisruptionBudget: DisruptionBudgetSpec | null;
  Volumes: Record<string, VolumeSpec>;
  Services: ServiceSpec[];
  Pod: PodSpec | null;
}

export interface GroupSummary {
  Queued: number;
  Starting: number;
  Running: number;
  Complete: number;
  Failed: number;
  Lost: number;
  Unknown: number;
}

export interface HostNetwork {
  Name: string;
  Address: string;
  CIDR: string;
  Interface: string;
  ReservedPorts: string;
}

export interface HostVolume {
  Name: string;
  Path: string;
  ReadOnly: boolean;
}

export interface IdentitySpec {
  Name: string;
  Audience: string[];
  Env: boolean;
  File: boolean;
  Filepath: string;
  ChangeMode: string;
  ChangeSignal: string;
  ServiceName: string;
  TTL: Nanoseconds;
}

export interface Job extends JobSpec {
  Status: "pending" | "running" | "dead";
  StatusDescription: string;
  SubmitTime: Nanoseconds;
  CreateIndex: number;
  ModifyIndex: number;
  JobModifyIndex: number;
  Multiregion: unknown;
  Version: number;
  Stable: boolean;
  VersionTag: VersionTag | null;
}

export interface JobCounts {
  Pending: number;
  Running: number;
  Dead: number;
}

export interface JobReceipt {
  EvalID: string;
  EvalCreateIndex: number;
  JobModifyIndex: number;
  Warnings: string;
  Index: number;
}

export interface JobSet {
  apiVersion: string;
  kind: string;
  metadata: SetMetadata;
  spec: unknown;
  status: SetStatus;
}

export interface JobSpec {
  ID: string;
  Name: string;
  Namespace: string;
  Region: string;
  Type: string;
  Priority: number;
  Datacenters: string[];
  NodePool: string;
  Meta: Record<string, string>;
  Constraints: ConstraintSpec[];
  Affinities: AffinitySpec[];
  Spreads: SpreadSpec[];
  TaskGroups: GroupSpec[];
  Update: UpdateStrategySpec | null;
  UI: UiSpec | null;
  Stop: boolean;
  Periodic: PeriodicSpec | null;
  ParameterizedJob: ParameterizedSpec | null;
  ParentID: string;
  Dispatched: boolean;
  Payload: string;
  DispatchIdempotencyToken: string;
  JobSet: RoleSpec | null;
  DispatchedMetaKeys: string[];
  AllAtOnce: boolean;
}

export interface JobStub {
  ID: string;
  Name: string;
  Namespace: string;
  Datacenters: string[];
  NodePool: string;
  Type: string;
  Priority: number;
  Stop: boolean;
  ParentID: string;
  Periodic: boolean;
  ParameterizedJob: boolean;
  Status: "pending" | "running" | "dead";
  StatusDescription: string;
  SubmitTime: Nanoseconds;
  CreateIndex: number;
  ModifyIndex: number;
  JobModifyIndex: number;
  Multiregion: unknown;
  JobSummary: JobSummary;
  Meta?: Record<string, string>;
}

export interface JobSummary {
  JobID: string;
  Namespace: string;
  CreateIndex: number;
  ModifyIndex: number;
  SlotsFailed: number;
  Children: JobCounts;
  Summary: Record<string, GroupSummary>;
}

export interface JobVersions {
  Versions: Job[];
  Diffs: Diff[] | null;
}

export interface LaunchReceipt {
  DispatchedJobID: string;
  JobCreateIndex: number;
  EvalID: string;
  EvalCreateIndex: number;
  Index: number;
}

export interface LegacyResources {
  CPU: number;
  MemoryMB: number;
  MemoryMaxMB: number;
  DiskMB: number;
  Networks?: AllocNetwork[];
}

export interface LegacyTaskResources {
  CPU: number;
  Cores: number;
  MemoryMB: number;
  MemoryMaxMB: number;
}

export interface LifecycleSpec {
  Hook: string;
  Sidecar: boolean;
}

export interface LinkSpec {
  Label: string;
  Url: string;
}

export interface LogConfigSpec {
  MaxFiles: number;
  MaxFileSizeMB: number;
  Disabled: boolean;
}

export interface MapAllocation {
  Name: string;
  JobID: string;
  Namespace: string;
  ID: string;
  State: "starting" | "running" | "stopping" | "unknown";
}

export interface MapNode {
  ID: string;
  Name: string;
  Status: "ready" | "down" | "not ready";
  Eligible: boolean;
  Draining: boolean;
  CPU: number;
  Memory: number;
  Count: number;
  Taints: string[];
  Allocations: MapAllocation[];
}

export interface MapZone {
  Name: string;
  State: string;
  Nodes: MapNode[];
}

export interface Match {
  Kind: "job" | "jobset" | "allocation" | "evaluation" | "deployment" | "node" | "zone";
  ID: string;
  Name: string;
  Namespace: string;
  JobID: string;
}

export interface Member {
  Name: string;
  Addr: string;
  Port: number;
  Status: string;
  Tags: MemberTags;
}

export interface MemberTags {
  role: string;
  id: string;
  region: string;
  dc: string;
  build: string;
  drover: string;
  port: string;
}

export interface Members {
  ServerName: string;
  ServerRegion: string;
  ServerDC: string;
  Members: Member[];
}

export interface MemoryStats {
  RSS: number;
  Cache: number;
  Swap: number;
  Usage: number;
  Measured: string[];
}

export interface MigrateStrategySpec {
  MaxParallel: number;
  HealthCheck: string;
  MinHealthyTime: Nanoseconds;
  HealthyDeadline: Nanoseconds;
}

export interface Move {
  Name: string;
  JobID: string;
  Namespace: string;
  AllocID: string;
  From: string;
  To: string;
  NextID: string;
  State: "waiting" | "starting" | "stopping";
}

export interface NetworkSpec {
  Mode: string;
  MBits: number;
  ReservedPorts: PortSpec[];
  DynamicPorts: PortSpec[];
  Hostname: string;
  DNS: DnsSpec | null;
  CNI: CniSpec | null;
  InnerPorts: PortSpec[];
}

export interface Node extends NodeStub {
  HTTPAddr: string;
  Attributes: Record<string, string>;
  Meta: Record<string, string>;
  MaxKillTimeout: Nanoseconds;
  StatusUpdatedAt: number;
  HostVolumes: Record<string, HostVolume>;
  HostNetworks: Record<string, HostNetwork>;
  NetworkModes: Record<string, string>;
  ClusterSubnet: string;
  Events: NodeEvent[];
}

export interface NodeCounts {
  Ready: number;
  Draining: number;
  Ineligible: number;
  NotReady: number;
  Down: number;
}

export interface NodeCpu {
  CpuShares: number;
  TotalCpuCores: number;
  ReservableCpuCores?: number[];
}

export interface NodeDisk {
  DiskMB: number;
}

export interface NodeEvent {
  Message: string;
  Subsystem: string;
  Timestamp: DateText;
}

export interface NodeMemory {
  MemoryMB: number;
}

export interface NodeResources {
  Cpu: NodeCpu;
  Memory: NodeMemory;
  Disk: NodeDisk;
  MinDynamicPort: number;
  MaxDynamicPort: number;
}

export interface NodeStub {
  ID: string;
  Name: string;
  Address: string;
  Datacenter: string;
  NodeClass: string;
  NodePool: string;
  Version: string;
  Status: "ready" | "down";
  StatusDescription: string;
  Zone: string;
  InstanceID: string;
  SchedulingEligibility: "eligible" | "ineligible";
  CreateIndex: number;
  ModifyIndex: number;
  Drain: boolean;
  DrainStrategy: DrainStrategy | null;
  TerminationNotice?: TerminationNotice;
  LastDrain: DrainRecord | null;
  Taints: Taint[];
  Drivers: Record<string, Driver>;
  NodeResources: NodeResources;
  ReservedResources: ReservedResources;
}

export interface Overview {
  Troubles: Trouble[];
  MoreTroubles: number;
  Jobs: JobCounts;
  Allocations: AllocCounts;
  Zones: Zone[] | null;
  Nodes: NodeCounts | null;
  Capacity: ClusterCapacity | null;
}

export interface ParameterizedSpec {
  Payload: string;
  MetaRequired: string[];
  MetaOptional: string[];
}

export interface PeriodicSpec {
  Spec: string;
  Specs: string[];
  SpecType: string;
  Enabled: boolean;
  ProhibitOverlap: boolean;
  TimeZone: string;
}

export interface PlacementFailure {
  NodesInPool: number;
  NodesAvailable: Record<string, number>;
  NodesEvaluated: number;
  NodesFiltered: number;
  ConstraintFiltered: Record<string, number>;
  NodesExhausted: number;
  DimensionExhausted: Record<string, number>;
  ClassFiltered: Record<string, number>;
  ClassExhausted: Record<string, number>;
  CoalescedFailures: number;
  Nodes: Rejection[];
}

export interface Plan {
  Diff: Diff | null;
  Annotations: PlanAnnotations;
  FailedTGAllocs: Record<string, PlacementFailure> | null;
  NextPeriodicLaunch: DateText | null;
  JobModifyIndex: number;
  CreatedEvals: unknown;
  Warnings: string;
  Index: number;
}

export interface PlanAnnotations {
  PreemptedAllocs: AllocationStub[];
  DesiredTGUpdates: Record<string, GroupChanges>;
}

export interface PodFailureRuleSpec {
  Action: string;
  OnDisruption: boolean;
  Container: string;
  IsNegated: boolean;
  ExitCodes: number[];
}

export interface PodSpec {
  Parallelism: number;
  IsIndexed: boolean;
  IsQueue: boolean;
  RestartsInPlace: boolean;
  BackoffLimit: number;
  BackoffLimitPerIndex: number | null;
  MaxFailedIndexes: number | null;
  ActiveDeadline: Nanoseconds | null;
  FailureRules: PodFailureRuleSpec[];
  SuccessRules: PodSuccessRuleSpec[];
}

export interface PodSuccessRuleSpec {
  Indexes: string;
  Count: number;
}

export interface PortSpec {
  Label: string;
  Value: number;
  To: number;
  HostNetwork: string;
  IgnoreCollision: boolean;
  HostIP: string;
}

export interface Reason {
  Code: string;
  Message: string;
  Since: Nanoseconds;
  Until: Nanoseconds;
  Remedy: string;
}

export interface Rejection {
  NodeID: string;
  NodeName: string;
  NodeClass: string;
  Reason: string;
}

export interface ReplicatedJobStatus {
  name: string;
  ready: number;
  succeeded: number;
  failed: number;
  active: number;
  suspended: number;
  jobRestarts: number[];
  jobRestartsCountTowardsMax: number[];
}

export interface RescheduleEvent {
  RescheduleTime: Nanoseconds;
  Delay: Nanoseconds;
  PrevAllocID: string;
  PrevNodeID: string;
}

export interface ReschedulePolicySpec {
  Attempts: number;
  Interval: Nanoseconds;
  Delay: Nanoseconds;
  DelayFunction: string;
  MaxDelay: Nanoseconds;
  Unlimited: boolean;
}

export interface Reschedules {
  Events: RescheduleEvent[];
}

export interface ReservedNetworks {
  ReservedHostPorts: string;
}

export interface ReservedResources {
  Cpu: NodeCpu;
  Memory: NodeMemory;
  Disk: NodeDisk;
  Networks: ReservedNetworks;
}

export interface ResourceUsage {
  CpuStats: CpuStats;
  MemoryStats: MemoryStats;
  Processes: number;
}

export interface ResourcesSpec {
  CPU: number;
  Cores: number;
  MemoryMB: number;
  MemoryMaxMB: number;
  DiskMB: number;
  Devices: DeviceSpec[];
  SecretsMB: number;
  Networks: NetworkSpec[];
}

export interface RestartPolicySpec {
  Attempts: number;
  Interval: Nanoseconds;
  Delay: Nanoseconds;
  Mode: string;
  RenderTemplates: boolean;
}

export interface RoleLink {
  ID: string;
  Name: string;
}

export interface RoleSpec {
  Name: string;
  Uid: string;
  ReplicatedJob: string;
  Index: number;
  Replicas: number;
  Attempt: number;
  JobAttempt: number;
  InSet: SpanSpec;
  GroupName: string;
  InGroup: SpanSpec;
  Subdomain: string;
  Coordinator: string;
  CoordinatorIndex: number | null;
  IsGang: boolean;
  ExclusiveKey: string;
}

export interface Rollout {
  AutoRevert: boolean;
  AutoPromote: boolean;
  ProgressDeadline: Nanoseconds;
  RequireProgressBy: DateText;
  Promoted: boolean;
  DesiredCanaries: number;
  DesiredTotal: number;
  PlacedAllocs: number;
  HealthyAllocs: number;
  UnhealthyAllocs: number;
  PlacedCanaries: string[];
}

export interface ScalingSpec {
  Min: number;
  Max: number | null;
  Enabled: boolean;
  Type: string;
  Policy: unknown;
  ID: string;
  Target: Record<string, string>;
  CreateIndex: number;
  ModifyIndex: number;
}

export interface ScheduleSpec {
  Cron: DailyWindowSpec | null;
}

export interface Scope {
  Name: string;
  Description: string;
  Meta: Record<string, string>;
  CreateIndex: number;
  ModifyIndex: number;
}

export interface SecretBlockSpec {
  Name: string;
  Provider: string;
  Path: string;
  Config: unknown;
  Env: Record<string, string>;
}

export interface ServerStats {
  leader: string;
  leader_addr: string;
  server: string;
}

export interface ServiceSpec {
  Name: string;
  Provider: string;
  Cluster: string;
  PortLabel: string;
  Address: string;
  AddressMode: string;
  TaskName: string;
  Tags: string[];
  CanaryTags: string[];
  EnableTagOverride: boolean;
  Meta: Record<string, string>;
  CanaryMeta: Record<string, string>;
  OnUpdate: string;
  Checks: CheckSpec[];
  TaggedAddresses: Record<string, string>;
  Weights: WeightsSpec | null;
  Identity: IdentitySpec | null;
}

export interface SetAttempt {
  attempt: number;
  startTime: DateText;
  endTime: DateText;
  cause: string;
}

export interface SetCondition {
  type: string;
  status: string;
  reason: string;
  message: string;
  lastTransitionTime: DateText;
}

export interface SetEvent {
  time: DateText;
  reason: string;
  message: string;
}

export interface SetMembership {
  Name: string;
  Member: string;
  Rank: number;
  Attempt: number;
  JobAttempt: number;
}

export interface SetMetadata {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: DateText;
  deletionTimestamp?: DateText;
}

export interface SetStatus {
  state: "running" | "restarting" | "suspended" | "completed" | "failed" | "deleted";
  createIndex: number;
  terminalState: string;
  restarts: number;
  restartsCountTowardsMax: number;
  attemptStartTime: DateText;
  completionTime?: DateText;
  expirationTime?: DateText;
  conditions: SetCondition[];
  earlierAttempts: SetAttempt[];
  events: SetEvent[];
  replicatedJobsStatus?: ReplicatedJobStatus[];
  activeMembers?: number;
  groups?: string[];
  tasks?: string[];
  jobs?: ChildJob[];
}

export interface Share {
  Total: number;
  Used: number;
}

export interface SharedAllotment {
  DiskMB: number;
  Networks?: AllocNetwork[];
  Ports: AllocPort[];
}

export interface SpanSpec {
  JobIndex: number;
  Jobs: number;
  FirstRank: number;
  Members: number;
}

export interface SpreadSpec {
  Attribute: string;
  Weight: number;
  SpreadTarget: SpreadTargetSpec[];
}

export interface SpreadTargetSpec {
  Value: string;
  Percent: number;
}

export interface StopOrder {
  Cause: string;
  Since: Nanoseconds;
  Deadline: Nanoseconds;
  OverrodeBudget: boolean;
}

export interface Submission {
  Source: string;
  Format: string;
  VariableFlags: Record<string, string>;
  Variables: string;
  JobID: string;
  Namespace: string;
  JobModifyIndex: number;
  Version: number;
}

export interface SubmittedSet {
  Name: string;
  Namespace: string;
  UID: string;
  Suspended: boolean;
  TTLSeconds: number | null;
}

export interface SubmittedSets {
  JobSets: SubmittedSet[];
  Warnings: string;
  Index: number;
}

export interface Switch {
  Enabled: boolean;
}

export interface Taint {
  Key: string;
  Value: string;
  Effect: string;
  TimeAdded: Nanoseconds;
}

export interface TaskAllotment {
  Cpu: TaskCpu;
  Memory: TaskMemory;
}

export interface TaskCpu {
  CpuShares: number;
  ReservedCores: number[];
}

export interface TaskEvent {
  Type: string;
  Time: Nanoseconds;
  DisplayMessage: string;
  Details: Record<string, string>;
  Message: string;
  FailsTask: boolean;
  ExitCode: number;
  Signal: number;
  KillTimeout: Nanoseconds;
  StartDelay: number;
  RestartReason: string;
  TaskSignal: string;
  DriverError?: string;
  DriverMessage?: string;
  DownloadError?: string;
  SetupError?: string;
}

export interface TaskFailure {
  AllocID: string;
  Task: string;
  Message: string;
  Time: Nanoseconds;
}

export interface TaskMemory {
  MemoryMB: number;
  MemoryMaxMB: number;
}

export interface TaskSpec {
  Name: string;
  Driver: string;
  User: string;
  Config: unknown;
  Env: Record<string, string>;
  Meta: Record<string, string>;
  Constraints: ConstraintSpec[];
  Affinities: AffinitySpec[];
  Templates: TemplateSpec[];
  Resources: ResourcesSpec;
  RestartPolicy: RestartPolicySpec;
  LogConfig: LogConfigSpec;
  Lifecycle: LifecycleSpec | null;
  Leader: boolean;
  ShutdownDelay: Nanoseconds;
  KillSignal: string;
  KillTimeout: Nanoseconds;
  Artifacts: ArtifactSpec[];
  VolumeMounts: VolumeMountSpec[];
  DispatchPayload: DispatchPayloadSpec | null;
  Services: ServiceSpec[];
  Actions: ActionSpec[];
  Schedule: ScheduleSpec | null;
  ScalingPolicies: ScalingSpec[];
  Identity: IdentitySpec | null;
  Identities: IdentitySpec[];
  Vault: VaultSpec | null;
  Secrets: SecretBlockSpec[];
}

export interface TaskState {
  State: "pending" | "running" | "dead";
  Failed: boolean;
  Restarts: number;
  StartedAt: DateText | null;
  FinishedAt: DateText | null;
  LastRestart: DateText | null;
  Events: TaskEvent[];
}

export interface TaskUsage {
  ResourceUsage: ResourceUsage;
  Timestamp: Nanoseconds;
}

export interface TemplateSpec {
  EmbeddedTmpl: string;
  DestPath: string;
  Perms: string;
  Uid: number | null;
  Gid: number | null;
  LeftDelim: string;
  RightDelim: string;
  Envvars: boolean;
  ChangeMode: string;
  ChangeSignal: string;
  ChangeScript: ChangeScriptSpec | null;
  Splay: Nanoseconds;
  Wait: TemplateWaitSpec | null;
  Once: boolean;
  ErrMissingKey: boolean;
  SourcePath: string;
  IsMounted: boolean;
}

export interface TemplateWaitSpec {
  Min: Nanoseconds | null;
  Max: Nanoseconds | null;
}

export interface TerminalSize {
  height: number;
  width: number;
}

export interface TerminationNotice {
  Cause: string;
  Deadline?: DateText;
}

export interface Token {
  AccessorID: string;
  SecretID: string;
  Name: string;
  Type: string;
  Policies: string[];
  Roles: RoleLink[] | null;
  Global: boolean;
  CreateTime: DateText;
  ExpirationTime: DateText | null;
  ExpirationTTL: string;
  CreateIndex: number;
  ModifyIndex: number;
}

export interface TolerationSpec {
  Key: string;
  Operator: string;
  Value: string;
  Effect: string;
  Duration: Nanoseconds | null;
}

export interface Transition {
  Migrate: boolean;
}

export interface Trouble {
  Kind: "job" | "jobset" | "allocation" | "evaluation" | "deployment" | "node" | "zone";
  ID: string;
  Name: string;
  Namespace: string;
  State: string;
  Failing: boolean;
  Failure: TaskFailure | null;
  Reasons: Reason[];
}

export interface UiSpec {
  Description: string;
  Links: LinkSpec[];
}

export interface Unplaced {
  JobID: string;
  Namespace: string;
  TaskGroup: string;
  Count: number;
  HasBudget: boolean;
  FailedTGAllocs: Record<string, PlacementFailure> | null;
}

export interface UpdateStrategySpec {
  Stagger: Nanoseconds;
  MaxParallel: number;
  HealthCheck: string;
  MinHealthyTime: Nanoseconds;
  HealthyDeadline: Nanoseconds;
  ProgressDeadline: Nanoseconds;
  Canary: number;
  AutoRevert: boolean;
  AutoPromote: boolean;
}

export interface Variable {
  Namespace: string;
  Path: string;
  Items?: Record<string, string>;
  Lock?: VariableLock;
  CreateIndex: number;
  ModifyIndex: number;
  CreateTime: Nanoseconds;
  ModifyTime: Nanoseconds;
}

export interface VariableLock {
  ID: string;
  TTL: string;
  LockDelay: string;
}

export interface VaultSpec {
  Role: string;
  Namespace: string;
  Cluster: string;
  Env: boolean;
  DisableFile: boolean;
  AllowTokenExpiration: boolean;
  ChangeMode: string;
  ChangeSignal: string;
  Policies: string[];
}

export interface VersionTag {
  Name: string;
  Description: string;
  TaggedTime: Nanoseconds;
}

export interface VolumeMountSpec {
  Volume: string;
  Destination: string;
  ReadOnly: boolean;
  PropagationMode: string;
  SELinuxLabel: string;
}

export interface VolumeSpec {
  Name: string;
  Type: string;
  Source: string;
  ReadOnly: boolean;
  AccessMode: string;
  AttachmentMode: string;
  PathType: string;
  PermittedVolumes: string[] | null;
}

export interface WeightsSpec {
  Passing: number;
  Warning: number;
}

export interface Why {
  Kind: "job" | "jobset" | "allocation" | "evaluation" | "deployment" | "node" | "zone";
  ID: string;
  State: string;
  Reasons: Reason[];
}

export interface Zone {
  Name: string;
  State: string;
  Nodes: number;
  Unhealthy: number;
  Rate: number;
  Waiting: number;
  Held: boolean;
}
