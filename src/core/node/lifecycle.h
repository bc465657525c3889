#pragma once

#include "base/random.h"
#include "base/result.h"
#include "core/node/credentials/keeper.h"
#include "core/node/effects.h"

namespace drover::node {

// The rules for one allocation's tasks, applied for one step. An event changes the record; then
// advance() derives what is due from the record and the time alone.
class Lifecycle {
 public:
  struct Context {
    std::shared_ptr<const model::Job> job;
    std::shared_ptr<const model::Node> node;
    bool starts_held;
    Now now;
    Random& random;
    std::vector<Effect>& effects;
    std::optional<Instant> alone_since;
    std::shared_ptr<const Answers> answers;
    std::string_view boot;
    const Keeper& keeper;
  };

  Lifecycle(Alloc& alloc, Context context);

  // lifecycle.cpp
  void receive();
  void wait_for(std::string_view what);
  void recover();
  void lose_files();
  Status restart(const RestartRequest& request);
  // An empty `task` means every task that runs.
  Status signal(std::string_view task, const std::string& signal);
  void restart_unhealthy(const CheckTarget& failing);
  void advance();
  // When advance() will next have something to do by the clock alone.
  [[nodiscard]] std::optional<Instant> next_deadline() const;

  // stopping.cpp
  void stop(model::Urgency urgency, std::optional<Duration> within = {});
  void leave_machine(const std::string& cause, Duration within);
  // Stops its tasks as for a restart. Requires: its starts are held.
  void pause(const std::string& cause);

  // exits.cpp
  void handle(int run, const RunEvent& event);

  // setup/setting_up.cpp
  // Requires: a SetUp is under way.
  void handle(const SetupEvent& event);
  void tear_down(StageTraits::Undoing by) const;

  // changes.cpp
  void take_renderings(const Rendered& news);
  // Requires: the run is live.
  void note_script(int run, const CheckResult& result, bool is_vital);

 private:
  static constexpr std::size_t kEventsKept = 10;
  // Between one stage's SIGKILL and the next stage's start, if no exit is seen sooner. This is what
  // keeps the order while the agent is dead, and what ends the wait for a task that cannot be
  // killed.
  static constexpr Duration kStageMargin = 1s;

  // For one stage of a stop.
  struct Window {
    Instant opens;
    Instant floor;  // A deadline may cut delays, but nothing comes before this.
    std::optional<Instant> cap{};
  };

  [[nodiscard]] const model::Task& spec_of(const Task& task) const;
  [[nodiscard]] RunId id_of(const Live& live) const { return {alloc_.assignment.id, live.run}; }
  Result<std::vector<Task*>> select(std::string_view task);
  static void note(Task& task, model::TaskEvent event);
  void note(Task& task, std::string type, std::string message, StringMap details = {}) const;
  void bury(Task& task) const;
  [[nodiscard]] Task* task_with(int run) const;
  void ask_restart(Task& task, const std::string& reason) const;
  void send_signal(Task& task, const std::string& signal, const std::string& reason = "") const;
  void restart_now(const std::vector<Task*>& tasks, const std::string& reason);
  void finish();

  // changes.cpp
  struct ChangeRule;
  [[nodiscard]] static std::vector<ChangeRule> change_rules_of(const model::Task& spec);
  void schedule_rendering(Rendering& rendering, const ChangeRule& rule,
                          const Answers& answers) const;
  void render_due_templates(Task& task);
  [[nodiscard]] static std::optional<Instant> next_rendering(const Task& task);
  void act_on(const std::vector<ChangeRule>& changed, Task& task);
  [[nodiscard]] std::string digests_that_restart(const Task& task) const;

  void ask_for_turn(Task& task);
  void take_turn();

  // starting.cpp
  [[nodiscard]] StartRun order_for(const Task& task) const;
  void start_due_tasks();
  void repeat_prestart();
  void start(Task& task);

  // setup/setting_up.cpp
  [[nodiscard]] std::vector<Task*> tasks_awaiting_setup() const;
  void advance_setup(bool is_awaited);

  // schedules.cpp
  [[nodiscard]] std::optional<model::WindowState> window_of(const Task& task) const;
  void follow_schedule(Task& task);

  // time_limit.cpp
  [[nodiscard]] std::optional<Instant> time_limit() const;
  [[nodiscard]] std::optional<Instant> time_out_at() const;
  [[nodiscard]] Timetable timetable_at(Instant limit, const model::Task& spec) const;
  void send_limit(Task& task) const;
  void time_out();
  void note_stop_by_limit(Task& task, const RunExited& exit);

  // stopping.cpp
  [[nodiscard]] std::optional<Instant> disconnect_limit() const;
  void notice_end();
  void begin_ending(model::Outcome outcome, const std::string& event, const std::string& message);
  void cancel_idle_tasks();
  void schedule_stops(Instant earliest, model::Urgency urgency, bool restarts_only);
  [[nodiscard]] std::optional<Instant> latest_kill(model::Stage stage) const;
  void announce_delay(Task& task, const Timetable& timetable, model::Urgency urgency) const;
  Timetable tighten(Task& task, const Window& window, model::Urgency urgency);
  [[nodiscard]] std::optional<Instant> call_off_at(const Task& task) const;
  void call_off_start(Task& task) const;
  void send_stop(const Task& task) const;
  [[nodiscard]] int stop_signal_of(const Task& task) const;
  void restore_grace(Task& task, const RunStarted::Told& told);
  void announce_signal(Task& task, Instant by) const;

  // exits.cpp
  void note_progress(Task& task, const StartProgress& progress) const;
  void run_ended(Task& task, bool succeeded, bool may_pass);
  void apply_restart_policy(Task& task);
  void restart_container(Task& task);
  void restart_after(Task& task, Duration delay, const std::string& reason) const;
  void give_up(Task& task, const std::string& reason) const;

  Alloc& alloc_;
  Context context_;
  const model::Group& group_;
};

}  // namespace drover::node
