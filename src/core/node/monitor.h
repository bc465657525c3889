#pragma once

#include "core/node/effects.h"

namespace drover::node {

std::string_view name_of(CheckStatus status);

// One allocation's services and checks: which to try, what their results add up to, and what the
// server is told. Only a change of status is stored, so a result that repeats costs next to
// nothing.
class Monitor {
 public:
  struct Watch {
    std::shared_ptr<const CheckTarget> probe;
    std::optional<CheckResult> latest{};
    Instant latest_at{};
    int passes = 0;  // `passes` and `failures` count consecutive results.
    int failures = 0;
    int strikes = 0;   // The failures that count towards `check_restart`.
    int host_run = 0;  // For a script check, the run in which it was last ordered to execute.
    bool is_ordered = false;
  };
  struct Consequence {
    bool changes_status = false;
    const CheckTarget* restarts = nullptr;
  };

  Monitor(const Alloc& alloc, std::shared_ptr<const model::Job> job,
          std::shared_ptr<const model::Node> node);

  // Whether it was made from the allocation's present spec and values.
  [[nodiscard]] bool fits(const Alloc& alloc) const;
  [[nodiscard]] const std::map<std::string, Watch>& watches() const { return watches_; }

  // Starts and stops checks as their tasks do. Returns the effect for that, if anything changed.
  std::optional<RunChecks> follow_tasks(Alloc& alloc, Instant now);
  // The runs whose drivers have yet to be asked for an address that a service needs.
  std::vector<RunId> runs_to_ask(const Alloc& alloc);
  Consequence take(Alloc& alloc, const CheckId& id, CheckResult result, Now now);
  void describe(const Alloc& alloc, Now now, model::Report& report) const;

 private:
  struct Entry {
    model::Instance instance;
    std::string task;
    Strings checks;
  };

  void add(const model::Offer& offer, const Alloc& alloc);
  [[nodiscard]] int epoch_of(const Alloc& alloc, const std::string& task) const;
  [[nodiscard]] std::set<std::string> still_starting(const Alloc& alloc) const;
  [[nodiscard]] bool counts(const Alloc& alloc, const CheckTarget& probe) const;

  Uuid spec_;
  std::vector<StringMap> values_;  // Of each task.
  std::shared_ptr<const model::Job> job_;
  std::shared_ptr<const model::Node> node_;
  const model::Group* group_;
  Strings addresses_;
  std::vector<std::optional<Strings>> driver_addresses_;  // Of each task.
  std::set<std::string> awaiting_driver_;
  std::map<std::string, int> asked_runs_;  // By task.
  std::vector<Entry> entries_;
  std::map<std::string, Watch> watches_;
  bool is_too_large_ = false;
  bool has_ordered_ = false;
};

}  // namespace drover::node
