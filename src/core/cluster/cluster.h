#pragma once

#include "base/random.h"
#include "base/result.h"
#include "core/cluster/catalog/subscriptions.h"
#include "core/cluster/jobs/agenda.h"
#include "core/cluster/jobs/plan.h"
#include "core/cluster/jobsets/set_plan.h"
#include "core/cluster/state/state.h"

namespace drover::cluster {

// Decides what should run where. Owns no clock, socket, thread or file; not thread-safe.
//
// A request records an intent and marks what to look at; advance() then derives the rest from the
// state and the time. So a crash between the two loses nothing. A request that fails changes
// nothing.
class Cluster {
 public:
  struct Receipt {
    Uuid eval;  // None if there was nothing to do.
    Index job_modify_index = 0;
  };
  struct Dispatch {
    std::string payload{};
    StringMap meta{};
    std::string token{};
    std::string id_prefix{};
    int priority = 0;  // 0 keeps the job's.
  };
  struct Launch {
    std::string job;
    Receipt receipt;
  };
  struct Turn {  // Of a deployment, at an operator's word.
    Uuid eval;
    std::optional<std::uint64_t> reverted_to;
  };
  struct Output {
    Counters counters;
    Changes changes;
    std::map<Uuid, model::Orders> orders;  // By node. Send them only once `changes` are durable.
  };

  // What a node shows in order to be let in.
  struct NodeCredentials {
    std::string secret_digest;
    std::string join_token_digest{};
    bool is_vouched_for = false;  // By its certificate, or by being in the server's own process.
  };
  struct NodeHello {  // A node's account of all that it has.
    model::Node node;
    NodeCredentials credentials;
    std::vector<model::Report> reports;
  };
  // What would follow, at once or in time, from going on after a restore.
  struct Impact {
    struct Victim {
      Uuid alloc;
      std::string namespace_;
      std::string name;
      Uuid node;
      std::string node_name;
      std::string_view cause;
    };
    struct Start {
      std::string namespace_;
      std::string name;  // Of an allocation, or of a job that has none to start yet.
    };
    std::vector<Victim> stops;
    std::vector<Start> starts;
    Refs<Token> tokens;  // These were deleted or changed after the snapshot.
    Refs<Policy> policies;
    Refs<SealedVariable> variables;

    [[nodiscard]] bool is_empty() const {
      return stops.empty() && starts.empty() && tokens.empty() && policies.empty() &&
             variables.empty();
    }
  };
  // The nodes that are not down, and have not been heard from for this long.
  using SilentFor = std::function<std::vector<Uuid>(Duration)>;
  struct ZoneOutlook {
    ZoneState state = ZoneState::kNormal;
    double rate = 0;
    std::optional<Instant> next_turn{};  // Empty while it is held.
    [[nodiscard]] Duration interval() const { return std::chrono::round<Duration>(1s / rate); }
  };

  Cluster(State state, model::ServerConfig config, std::uint64_t seed, Instant now);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const model::ServerConfig& config() const { return config_; }
  // For work that is too slow for this one's thread. The result makes the copy, once, on any
  // thread.
  [[nodiscard]] std::function<Cluster()> copy(Instant now) const;

  // jobs.cpp
  // Requires: `spec` is valid. `check_index` must equal the job's modify index, or 0 if it is new.
  Result<Receipt> register_job(model::Job spec, std::optional<Submission> submission,
                               std::optional<Index> check_index, Instant now);
  Result<Receipt> revert_job(const model::JobKey& key, std::uint64_t version,
                             std::optional<std::uint64_t> check_version, Instant now);
  // Of `event`, give the group and what its sender says.
  Result<Receipt> scale_job(const model::JobKey& key, ScaleEvent event,
                            std::optional<Index> check_index, Instant now);
  Receipt stop_job(const model::JobKey& key, model::Urgency urgency, bool purge, Instant now);
  // Has the job looked at again. With `retry_now`, its failed slots lose their back-off,
  // and a deployment that has failed is tried again.
  Result<Receipt> evaluate_job(const model::JobKey& key, bool retry_now, Instant now);
  // Stops the allocation, and has its slot filled again.
  Result<Receipt> stop_alloc(Uuid id, model::Urgency urgency, Instant now);
  // What registering `spec` would do. It takes as long as that needs.
  [[nodiscard]] Plan dry_run(const model::Job& spec, Instant now) const {
    return dry_run(spec, now, std::numeric_limits<std::size_t>::max());
  }
  // The same if that is quick, and otherwise nothing.
  [[nodiscard]] std::optional<Plan> quick_dry_run(const model::Job& spec, Instant now) const;

  // job_sets.cpp
  // Requires: each is valid. One that exists may change only as JobSet allows.
  [[nodiscard]] Status check_sets(const std::vector<model::JobSet>& specs) const;
  Status register_sets(std::vector<model::JobSet> specs, Instant now);
  Status suspend_set(const model::JobKey& key, bool suspends, Instant now);
  // Hides it at once, and gives its uid. Its records go once its members have ended.
  Result<Uuid> delete_set(const model::JobKey& key, model::Urgency urgency, Instant now);

  // set_passes.cpp
  using ExplainFor = std::function<Explain(const JobRecord&)>;
  // Whether it is planned together with its siblings.
  [[nodiscard]] bool is_in_gang(const JobRecord& job) const;
  std::vector<std::pair<Ref<JobRecord>, Plan>> plan_gang_of(Serial set, Instant now, Random& random,
                                                            const ExplainFor& explain_for) const;

  // deployments.cpp
  // With no `groups`, all that have canaries.
  Result<Turn> promote_deployment(Uuid id, const Strings& groups, Instant now);
  Result<Turn> pause_deployment(Uuid id, bool pauses, Instant now);
  Result<Turn> fail_deployment(Uuid id, Instant now);
  // Whether each allocation is healthy. One that is not fails the deployment.
  Result<Turn> set_health(Uuid id, const std::map<Uuid, bool>& verdicts, Instant now);
  Status set_stability(const model::JobKey& key, std::uint64_t number, bool is_stable, Instant now);

  // variables.cpp
  // Each gives false, and changes nothing, unless `check_index` is the variable's modify index, or
  // 0 if there is none. Requires: `nonce` is as a Cipher needs it.
  Result<bool> put_variable(const model::Variable& variable, std::optional<Index> check_index,
                            std::string_view nonce, Instant now);
  bool delete_variable(const std::string& namespace_name, const std::string& path,
                       std::optional<Index> check_index, Instant now);

  // launches.cpp
  Result<Launch> force_launch(const model::JobKey& key, Instant now);
  // With a token that a child already has, it gives that child and changes nothing.
  Result<Launch> dispatch_job(const model::JobKey& key, const Dispatch& request, Instant now);

  // admission.cpp
  // Whether it may take the place of the job of its name, and its schedule has a launch left.
  [[nodiscard]] Status check_kind(const model::Job& spec, Instant now) const;
  // Whether the job's namespace and node pool exist.
  [[nodiscard]] Status check_scopes(const model::Job& spec) const;
  // Names each grace that an eligible node would cut short, and each setting that would be ignored.
  [[nodiscard]] Strings warnings_for(const model::Job& spec) const;

  // settings.cpp
  [[nodiscard]] const model::SchedulerConfig& scheduler_config() const;
  Status configure_scheduler(const model::SchedulerConfig& config, Instant now);
  Status put_scope(Scope scope, Instant now);
  Status delete_scope(ScopeKind kind, const std::string& name, Instant now);

  // nodes.cpp
  // Whether an agent with these credentials may speak for the node.
  [[nodiscard]] Status admits(const model::Node& node, const NodeCredentials& credentials,
                              Instant now) const;
  // Requires: admits().
  void node_connected(NodeHello hello, Instant now);
  Status node_changed(model::Node node, Instant now);
  // terminations.cpp. What the node says of its machine's end, each time that it describes itself.
  void note_termination(Uuid node, std::optional<model::TerminationNotice> notice, Instant now);
  // Only makes it the last choice for new work. Says nothing of the work that it has.
  void node_disconnected(Uuid node);
  // It has been silent past its deadline, so its allocations are unknown. Their loss is decided
  // apart.
  void node_down(Uuid node, Instant now);
  Status set_eligibility(Uuid node, bool eligible, Instant now);
  // The operator's word that the node is gone: its allocations are lost at once.
  Status purge_node(Uuid node, Instant now);

  // access.cpp
  Status put_policy(Policy policy, Instant now);
  Status delete_policy(const std::string& name, Instant now);
  // With an accessor, it changes that token, whose secret and expiry stay.
  Result<Ref<Token>> put_token(Token token, Instant now);
  Status delete_token(Uuid accessor, Instant now);
  // Works once, and again only with the index that its refusal names.
  Result<Ref<Token>> bootstrap(std::string secret_digest, Index reset_index, Instant now);

  // restoration.cpp
  // silence: that an old state knows nothing of some work is no reason to stop it.
  [[nodiscard]] bool is_held() const;
  [[nodiscard]] Uuid era() const;
  // Whether it is this one or one before it. Any other began after the state was stored.
  [[nodiscard]] bool knows_era(Uuid era) const;
  // For a node whose orders, of that era, are newer than the state.
  void hold(Uuid its_era, Instant now);
  // For one that must wait while the others go on.
  void withhold_node(Uuid node, Instant now);
  void end_hold(RestoreStatus status, const std::vector<std::shared_ptr<const NodeHello>>& nodes,
                Instant now);
  // Whether a node whose last orders are of that era must be given none for now.
  [[nodiscard]] bool must_wait(Uuid its_era, const std::vector<model::Report>& reports) const;
  // silence: until now, an instance that no node had reported might still have existed.
  void note_all_reported() { have_all_reported_ = true; }

  // restore_impact.cpp
  // Works out what giving those nodes their orders would do. The result is slow, and may be called
  // on any thread.
  [[nodiscard]] std::function<Impact()> impact_on(
      std::vector<std::shared_ptr<const NodeHello>> nodes, Instant now) const;

  // taints.cpp
  // `remove` holds keys, or as in "key:Effect".
  Status change_taints(Uuid node, const std::vector<model::Taint>& add, const Strings& remove,
                       Instant now);

  // zones.cpp
  [[nodiscard]] ZoneOutlook outlook_of(const std::string& zone) const;
  [[nodiscard]] bool is_in_blackout() const { return in_blackout_; }
  // silence: for a server that has not been listening.
  void give_fresh_grace(Instant now);

  // drains.cpp
  Status drain_node(Uuid node, const DrainSpec& spec, Instant now);
  Status cancel_drain(Uuid node, bool make_eligible, const StringMap& meta, Instant now);
  // Returns how many allocations it will move. It is the two below in one.
  Result<std::size_t> rebalance_job(const model::JobKey& key, Instant now);
  using Moves = std::map<Uuid, Uuid>;  // By allocation, its new node.
  Result<Moves> choose_rebalance(const model::JobKey& key, Instant now);
  // They may have been chosen on a copy. One that no longer fits is called off when its turn comes.
  Result<std::size_t> begin_rebalance(const model::JobKey& key, const Moves& moves, Instant now);

  // outcomes.cpp
  void node_reported(Uuid node, const std::vector<model::Report>& reports, Instant now);

  // collection.cpp
  // Has advance() delete all that has come to an end, whatever its age.
  void collect_garbage() { sweep_ = Sweep{.ignores_age = true}; }
  [[nodiscard]] bool is_collecting() const { return sweep_ && sweep_->ignores_age; }

  // reconcile.cpp
  // Has everything looked at again, after a fresh grace.
  void clock_was_set(Instant now);
  // When to call advance() next. It may be in the past.
  [[nodiscard]] Instant wake_at() const;
  // Does a bounded amount of what is due, highest priority first. Large jobs can be left for later.
  void advance(Instant now, const SilentFor& silent_for, bool with_large = true);
  // What the job's next pass would do, and wait for.
  [[nodiscard]] Plan foresee(const JobRecord& job, Instant now, const Explain& explain) const;
  // from-state: whether the indexes and the agenda are what the records alone would give.
  [[nodiscard]] Status audit(Instant now) const;

  // orders.cpp
  [[nodiscard]] bool has_output() const {
    return state_.has_changes() || !to_tell_.empty() ||
           (subscriptions_.owes_answers() && may_answer());
  }
  [[nodiscard]] Output take_output();
  // The allocation whose end this one's order is kept back for; null if none.
  [[nodiscard]] Ref<Alloc> awaited_predecessor(const Alloc& alloc) const;

 private:
  static constexpr int kAboveAll = 1000;  // A priority. A stop never waits for a placement.
  static constexpr std::size_t kEffortPerChange = 100;  // Looking at one node or record is 1.

  enum class Word : std::uint8_t { kAssign, kAbandon, kHurry, kForget, kRecorded, kKept };
  struct Sweep {
    bool ignores_age = false;
    Serial last_job = 0;
    std::optional<Uuid> next_node;  // Set once the jobs are done.
  };

  // jobs.cpp
  [[nodiscard]] Status check_open() const;
  [[nodiscard]] Plan dry_run(const model::Job& spec, Instant now, std::size_t limit) const;
  Receipt create_job(model::Job spec, std::optional<Submission> submission,
                     std::string_view trigger);
  Receipt put_version(JobRecord job, model::Job spec, std::optional<Submission> submission,
                      std::string_view trigger, Origin origin = Origin::kSubmission);
  [[nodiscard]] Result<Ref<JobVersion>> kept_version(const model::JobKey& key,
                                                     std::uint64_t number) const;
  Receipt put_stop(JobRecord job, model::Urgency urgency, bool purge);
  Receipt request_pass(const JobRecord& job, std::string_view trigger);
  void drop_slots(Serial job, const std::function<bool(const Slot&)>& keep);
  void reopen(const Slot& waiting);
  void prune_versions(Serial job, std::size_t newest = std::numeric_limits<std::size_t>::max());
  void erase_version(const Ref<JobVersion>& version);
  // job_sets.cpp
  [[nodiscard]] Status check_set(const model::JobSet& spec) const;
  [[nodiscard]] Status check_unowned(const model::JobKey& key) const;
  // set_passes.cpp
  void mark_set(Serial set) { agenda_.mark(set, kAboveAll, ""); }
  void mark_unplaced_children(Serial set);
  std::size_t reconcile_set(const SetRecord& set);
  void start_child(const SetRecord& set, const Child& child, model::Role role);
  void note_child(const SetRecord& set, const Child& child, std::optional<model::Cause> stop);
  std::size_t reconcile_gang(Serial set, std::string_view trigger);
  // set_outcomes.cpp
  void note_member_placed(const Alloc& alloc);
  void note_member_change(const Alloc& before, const Alloc& after);
  void note_member_end(const Alloc& ended);
  void charge_pod(JobRecord job, const Alloc& ended);
  // deployments.cpp
  [[nodiscard]] Ref<Deployment> active_deployment(Serial job) const;
  [[nodiscard]] Result<Deployment> deployment_to(std::string_view verb, Uuid id) const;
  void begin_deployment(const JobVersion& version, Origin origin);
  void retry_deployment(const JobRecord& job);
  std::optional<std::uint64_t> put_deployment(Deployment next, bool rolls_back);
  void promote_canaries(const Deployment& deployment, const std::string& group);
  void forgive_outdated(const JobRecord& job, const std::string& group);
  Ref<JobVersion> rollback_target(const JobRecord& job, Deployment& failed) const;
  void put_stability(JobRecord job, Serial version, bool is_stable);
  void put_verdict(Alloc alloc, bool is_healthy);
  Turn fail_now(Deployment deployment, std::string cause);
  Turn turn(Deployment next, bool rolls_back);
  // answers.cpp
  void subscribe(Uuid node, const model::Report& report, const Alloc* alloc);
  void note_catalog_change(const Alloc& before, const Alloc& after);
  void note_catalog_change(const std::string& namespace_name,
                           const std::vector<model::Instance>& instances);
  void note_roster_change(const Ref<Alloc>& before, const Ref<Alloc>& after);
  void note_variable_change(const SealedVariable& variable);
  [[nodiscard]] Result<model::Answer> answer(const model::Query& query) const;
  void note_change_for_templates(const Change& change);

  void add_answers(Output& output);
  [[nodiscard]] bool may_answer() const { return !is_held() || have_all_reported_; }

  // restoration.cpp
  void adopt_disk(Uuid node, const model::Report& report);

  void note_unknown(Uuid node, const model::Report& report);
  void forget_unknown(Uuid node, const std::set<Uuid>& except = {});

  // launches.cpp
  [[nodiscard]] Result<Ref<JobVersion>> launchable(const model::JobKey& key) const;
  void launch_on_schedule(const JobRecord& job, Instant due);
  void advance_cursor(JobRecord job, Instant moment);
  // evals.cpp
  Ref<Eval> open_eval(const JobRecord& job, std::string_view trigger,
                      std::optional<Instant> wait_until = {});
  void cancel_delayed_evals(Serial job);
  Uuid eval_for(const JobRecord& job, const Plan& plan, std::string_view trigger);
  void close_evals(const JobRecord& job, const Plan& plan);
  // reconcile.cpp
  [[nodiscard]] int rank_of(Serial job) const;
  void mark(Serial job, std::string_view trigger);
  void mark_for_changed_nodes();
  [[nodiscard]] PlanInput input_for(const JobRecord& job, Instant now) const;
  [[nodiscard]] Status audit_job(const JobRecord& job, Instant now) const;
  std::size_t reconcile(Serial subject, std::string_view trigger);
  [[nodiscard]] bool has_tried_rules(const JobRecord& job) const;
  void note_round(const Plan& plan, const JobRecord& job);
  std::size_t carry_out(Plan plan, const JobRecord& job, std::string_view trigger);
  void apply(const Plan& plan, const JobRecord& job, Uuid eval);
  void update_in_place(Alloc alloc, const JobRecord& job, Uuid eval);
  void seat(Alloc canary, const Alloc* holder);
  void grant_restart(Alloc alloc, bool overrides_budget);
  void place(Alloc alloc, const Plan& plan);
  // orders.cpp
  void order_stop(Alloc alloc, model::Cause cause, model::Urgency urgency,
                  bool overrides_budget = false);
  void release_original(const Alloc& successor);
  void tell(Uuid node, Uuid alloc, Word word);
  void put_and_order(Alloc alloc);

  using Coordinators = std::map<Serial, model::Address>;  // By set, as far as looked up.
  const model::Address& coordinator_for(Serial job, Coordinators& known) const;
  void assign(const Alloc& alloc, model::Orders& orders, Coordinators& coordinators) const;
  // nodes.cpp
  [[nodiscard]] Result<Pins> pins_for(const model::Node& node, const NodeCredentials& credentials,
                                      Instant now) const;
  void describe_node(model::Node node);
  [[nodiscard]] Result<NodeRecord> visible_node(Uuid id) const;
  void begin_drain(NodeRecord record, DrainSpec spec);
  void end_termination(NodeRecord record);
  static Status check_may_reopen(const NodeRecord& record);
  void put_node(NodeRecord record, std::string event);
  void withdraw_services(const NodeRecord& down);
  void set_unknown(Uuid node, std::optional<Instant> since);
  // taints.cpp
  void follow_condition(NodeRecord& record, const model::Node* described_before) const;

  // zones.cpp
  void tend_zones(const SilentFor& silent_for);
  void discount_vacant_nodes();
  [[nodiscard]] std::optional<Duration> doubtful_after() const;
  void set_blackout(bool is_dark);
  void tend_zone(const std::string& name, int doubtful, bool is_in_doubt);

  // drains.cpp
  void review_node(Uuid id);

  // outcomes.cpp
  [[nodiscard]] bool has_handed_over(const Alloc& alloc) const;
  [[nodiscard]] bool minds_health(Serial job) const;
  void note_health(Alloc& alloc, const Alloc& before);
  void release_disks(const Refs<Alloc>& allocs);
  void acknowledge(const Alloc& known, const model::Report& report);

  void apply_report(Uuid node, const model::Report& report);
  void end(Alloc alloc, model::Outcome outcome, model::Mishap mishap = model::Mishap::kNone);
  [[nodiscard]] bool speaks_for_slot(const Alloc& alloc) const;
  bool charge_retry(Slot& slot, Alloc& alloc);
  Standing settle_slot(Alloc& alloc, model::Outcome outcome, bool may_retry);
  // settings.cpp
  void ensure_scope(ScopeKind kind, const std::string& name, std::string description = "");
  // collection.cpp
  void collect();
  [[nodiscard]] Refs<Deployment> spent_deployments(Serial job, bool is_over) const;
  bool collect_job(const Ref<JobRecord>& job, std::ptrdiff_t& budget, bool is_doomed = false);
  [[nodiscard]] bool is_needed(const Alloc& alloc, const model::Job& spec) const;
  void collect_node(const Ref<NodeRecord>& record);
  [[nodiscard]] bool is_older(Instant moment, Duration threshold) const;

  State state_;
  model::ServerConfig config_;
  Random random_;
  Instant patient_until_;  // After a restart, every node gets a fresh grace.
  Instant taints_from_;    // Likewise, and after a blackout.
  bool in_blackout_ = false;
  std::optional<Instant> zones_due_;
  std::set<Uuid> to_review_;  // Nodes that are down or draining, and may have become empty.
  std::set<std::pair<Instant, Uuid>> later_reviews_;  // Those whose disks are being copied.
  Agenda agenda_;
  struct OpenRound {
    Round round;
    Serial version = 0;
    std::uint64_t room_changes = 0;  // As the agenda had counted them when it began.
  };
  std::map<Serial, OpenRound> rounds_;  // By job.
  Agenda::Favour opens_step_ = Agenda::Favour::kWaiting;
  Subscriptions subscriptions_;
  bool nodes_changed_ = false;
  bool domains_freed_ = false;
  bool have_all_reported_ = false;
  std::optional<Sweep> sweep_;
  Instant next_sweep_;
  std::map<Uuid, std::map<Uuid, Word>> to_tell_;  // By node, then by allocation.
};

// variables.cpp
Result<model::Variable> unseal(const SealedVariable& sealed, const Cipher& cipher);
// Tells keys apart, and gives nothing of them away.
std::string fingerprint_of(const Cipher& cipher);
// Null if there is none.
Ref<SealedVariable> any_variable(const State& state);
// Deletes the variables that this key does not open, and returns how many. The key becomes the
// state's.
std::size_t discard_sealed_variables(State& state, const Cipher& cipher, Instant now);

// access.cpp
struct Credential {
  Ref<Token> token;  // Null for one who shows none, and has the policy named "anonymous".
  model::Access access;
};
Result<Credential> credential_for(const State& state, const std::string& secret, Instant now);

// restoration.cpp
// Holds a state that has just come from a snapshot.
void mark_restored(State& state, Restoration restoration, Instant now);
// Right after that: carries the catalog over, and notes what the snapshot would bring back.
// `restorer` stays valid if no other management token would be.
void compare_with_outgoing(State& restored, const State& outgoing, const Ref<Token>& restorer);
// During a hold: whether it was deleted or changed after the snapshot, and not again since.
bool would_come_back(const Restoration& restoration, const Token& token);
bool would_come_back(const Restoration& restoration, const Policy& policy);
bool would_come_back(const Restoration& restoration, const SealedVariable& variable);
bool would_come_back(const Restoration& restoration, const JobVersion& job);
std::vector<Uuid> eras_of(const State& state);
constexpr std::string_view kNodeIsWithheld =
    "Node has work that the restored state lacks, and gets no orders";

}  // namespace drover::cluster
