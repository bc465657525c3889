#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/node/lifecycle.h"
#include "core/node/monitor.h"
#include "model/features.h"
#include "model/node.h"

namespace drover::node {

// systemd gives up on the whole machine after 30 minutes, and a drain may come first.
constexpr Duration kLongestShutdown = 14min;

// Decides what one machine runs, and when each task starts, restarts and stops. Owns no clock,
// process, thread or file; not thread-safe.
class Runner {
 public:
  struct Config {
    model::Node node;
    // Beyond this many allocations, ended ones are collected as new ones arrive.
    std::size_t allocs_kept = 50;
    std::string boot{};  // Differs after each restart of the machine.
    Strings features{model::kAllFeatures.begin(), model::kAllFeatures.end()};
    Keeper::Config credentials{};
  };
  struct Output {
    std::map<Serial, std::optional<Record>> changes;  // Empty for a deleted record.
    // Carry these out, and send these, only once `changes` are durable.
    std::vector<Effect> effects;
    std::vector<model::Report> reports;
  };

  // Asks to adopt the runs that `records` say were under way. No stored deadline moves.
  Runner(Config config, std::vector<Record> records, std::uint64_t seed, Now now);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  [[nodiscard]] const model::Node& node() const { return *node_; }
  // The value of node(), as a pointer that is replaced whenever the value changes.
  [[nodiscard]] const std::shared_ptr<const model::Node>& description() const { return node_; }
  [[nodiscard]] const StringMap& configured_meta() const { return config_.node.meta; }
  [[nodiscard]] const Membership& membership() const { return membership_; }
  [[nodiscard]] const Alloc* find(Uuid id) const { return lookup(allocs_, id); }
  [[nodiscard]] const std::map<Serial, Uuid>& unended() const { return unended_; }
  [[nodiscard]] std::size_t count_ended() const { return allocs_.size() - unended_.size(); }
  [[nodiscard]] bool is_idle() const { return unended_.empty(); }
  [[nodiscard]] bool knows(RunId id) const { return task_of(id) != nullptr; }
  [[nodiscard]] const model::Task* task_of(RunId id) const;  // Null unless the run is live.
  [[nodiscard]] std::vector<model::Report> full_report() const;
  [[nodiscard]] const model::Job& job_of(const Alloc& alloc) const;
  // The cores that admitted allocations have reserved.
  [[nodiscard]] std::set<int> taken_cores() const;
  // from-state: whether the indexes are what the records alone would give.
  [[nodiscard]] Status audit(Now now) const;

  void join(const model::Welcome& welcome);
  Status change_meta(const MetaChanges& changes);
  void set_conditions(const model::Conditions& conditions);
  void add_attributes(const StringMap& attributes);
  // For `stop_on_client_after`: when a server was last heard, or nothing once one is again. The
  // first time given stands.
  void note_no_server(std::optional<Instant> since, Now now);

  // Malformed orders change nothing.
  Status obey(const model::Orders& orders, Now now);
  void handle(RunId id, const RunEvent& event, Now now);
  void handle(Uuid id, const SetupEvent& event, Now now);
  Status restart(Uuid id, const RestartRequest& wish, Now now);
  Status signal(Uuid id, std::string_view task, const std::string& signal, Now now);
  void stop_everything(model::Urgency urgency, Now now);

  // termination.cpp
  // Takes all the current notices from the machine's cloud. silence: a notice that is missing
  // counts as withdrawn only if `is_whole`.
  void hear_notices(const std::vector<model::TerminationNotice>& notices, bool is_whole, Now now);
  // Handles the machine's shutdown. Allocations end, except those meant to outlast the node's
  // absence, which stop their tasks and resume when the agent next starts.
  void shut_down(Now now);
  // The termination notice to report to a server, if any.
  [[nodiscard]] std::optional<model::TerminationNotice> termination_notice(Now now) const;
  // Whether nothing runs, or is still to run before the machine ends.
  [[nodiscard]] bool has_stopped() const;
  // Whether some allocation has ended, and no server has stored that.
  [[nodiscard]] bool has_unrecorded_ends() const;
  // Whether a disk here may yet be copied to another node.
  [[nodiscard]] bool has_disk_to_hand_on() const;

  // services.cpp
  [[nodiscard]] const Monitor* monitor_of(Uuid id) const;  // Null if it has no services.
  // Records a check's result. False if the result changed nothing, as is usual.
  bool checked(const CheckId& id, CheckResult result, Now now);
  void note_driver_addresses(RunId id, const Strings& addresses, Now now);

  // answers.cpp
  void rendered(Uuid id, const Rendered& news, Now now);
  // The files that templates have read. The shell looks at them now and then, and tells learn().
  [[nodiscard]] std::vector<model::Query> watched_files() const;
  void learn(const std::vector<std::shared_ptr<const model::Answer>>& news, Now now);
  void script_ended(RunId id, const CheckResult& result, bool is_vital, Now now);

  // credentials/holders.cpp
  void replied(const CallId& id, const Reply& reply, Now now);
  [[nodiscard]] const Keeper& keeper() const { return keeper_; }

  // runner.cpp
  // one-holder: work may have been replaced while the agent was not running. So nothing starts
  // before the next orders or, with no server in reach, before `until`. Stops go on.
  void hold_starts(Instant until) { held_until_ = until; }
  // For an agent that has just started, and finds the allocation's namespace gone with no reboot.
  void note_lost_network(Uuid id) { allocs_.at(id).setup.note_reboot(); }

  // collection.cpp
  // These delete ended allocations and their files, oldest first, and return how many. An
  // allocation stays until a server has stored its end, or it would be ordered again. A job set's
  // member, and an allocation whose disk a successor may need, stay unless collect_one() names
  // them.
  std::size_t collect(std::size_t most);
  std::size_t collect_excess();
  Status collect_one(Uuid id);
  // For a full disk: deletes one allocation's files, and a member's only if there is no other.
  bool free_disk(Now now);

  // runner.cpp
  // Call tick() at this instant.
  [[nodiscard]] std::optional<Instant> wake_at() const;
  void tick(Now now);

  [[nodiscard]] Output take_output();

 private:
  struct KnownSpec {
    Serial serial;
    std::shared_ptr<const model::Job> job;
    int users = 0;
  };

  [[nodiscard]] const model::Group& group_of(const Alloc& alloc) const;
  [[nodiscard]] Lifecycle::Context context_for(const Alloc& alloc, Now now, Random& random,
                                               std::vector<Effect>& effects) const;
  [[nodiscard]] Status check(const model::Orders& orders) const;
  void assign(const model::Assignment& assignment, const model::Orders& orders, Now now);
  void use_spec(Uuid spec, const model::Orders& orders);
  void release_spec(Uuid spec);
  void give_up(Uuid id, model::Urgency urgency, bool forget, Now now);
  void release_starts(Now now);
  [[nodiscard]] bool holds_starts_of(const Alloc& alloc) const;
  Lifecycle lifecycle_of(Alloc& alloc, Now now);
  // Applies `event` to the allocation, then all that follows from it.
  void step(Uuid id, Now now, const std::function<void(Lifecycle&)>& event);
  Status request(Uuid id, Now now, const std::function<Status(Lifecycle&)>& action);

  // reports.cpp
  [[nodiscard]] model::Report report_on(const Alloc& alloc) const;
  [[nodiscard]] std::optional<model::Reason> wait_of(const Task& task, const Alloc& alloc) const;
  [[nodiscard]] std::optional<model::Reason> wait_of_live(const Task& task,
                                                          const Alloc& alloc) const;
  [[nodiscard]] std::optional<model::Reason> wait_of_templates(const Task& task,
                                                               const Alloc& alloc) const;

  // services.cpp
  void fit_monitor(const Alloc& alloc);
  void follow_tasks(Alloc& alloc);

  // answers.cpp
  void index_queries(const Alloc& alloc);
  void publish(Answers answers);

  // credentials/holders.cpp
  void follow_credentials(const Alloc& alloc, Now now);
  [[nodiscard]] std::optional<model::Reason> wait_of_credentials(const Task& task,
                                                                 const Alloc& alloc) const;

  // membership.cpp
  void store_membership();
  void describe_node();

  // collection.cpp
  void note_recorded(Uuid id);
  void keep_disk(Uuid id);
  [[nodiscard]] bool has_heir(Uuid id) const;
  void remove(Uuid id);

  // termination.cpp
  [[nodiscard]] Countdown count_down(const model::TerminationNotice& notice, Instant now) const;
  [[nodiscard]] bool has_cloud_deadline() const;
  [[nodiscard]] const Countdown* binding_countdown() const;
  [[nodiscard]] bool pauses(const Alloc& alloc) const;
  [[nodiscard]] bool has_stopped(const Alloc& alloc) const;
  void follow_countdown(Now now);
  void note_new_countdown(Now now);
  std::optional<Instant> count_down_for(Uuid id, bool is_due, Now now);

  // admission.cpp
  void admit_newcomers(Now now);
  [[nodiscard]] std::optional<model::Reason> obstacle(const Alloc& newcomer,
                                                      const std::vector<const Alloc*>& leaving,
                                                      const model::Capacity& held) const;

  Config config_;
  std::shared_ptr<const model::Node> node_;
  Random random_;
  Now now_;  // The time of the last step.
  Serial last_serial_ = 0;
  std::uint64_t last_edition_ = 0;
  Keeper keeper_;
  Membership membership_;
  std::map<Uuid, KnownSpec> specs_;
  std::map<Uuid, Alloc> allocs_;
  // Indexes, rebuilt from the records.
  std::map<Serial, Uuid> unended_;  // In order of arrival.
  std::map<Uuid, Instant> deadlines_;
  bool has_newcomers_ = false;
  // Why each allocation that has not been admitted must wait.
  std::map<Uuid, model::Reason> obstacles_;
  std::map<Uuid, Monitor> monitors_;
  std::map<Uuid, std::set<model::Query>> queries_;
  std::map<model::Query, std::set<Uuid>> readers_;
  // Not stored. Servers send the answers again after a restart.
  std::shared_ptr<const Answers> answers_ = std::make_shared<const Answers>();
  std::vector<Uuid> collectable_;  // Oldest first.
  std::map<Serial, Uuid> kept_;    // Ended allocations that are kept only for their job sets.
  // Ended allocations that are kept only because a successor may take their disks.
  std::set<Uuid> wanted_disks_;
  std::optional<Instant> held_until_;
  std::optional<Countdown> shutdown_;  // Not stored, since no agent restarts during a shutdown.
  std::optional<Instant> countdown_due_;

  std::set<Uuid> changed_;
  Output output_;
};

}  // namespace drover::node
