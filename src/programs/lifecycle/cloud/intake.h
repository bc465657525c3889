#pragma once

#include <set>

#include "programs/lifecycle/cloud/aws/auto_scaling.h"
#include "programs/lifecycle/cloud/lane.h"
#include "programs/lifecycle/cloud/target.h"

namespace drover::cloud {

// The three ways to hear of a notice: the queue, the marks on nodes, and Auto Scaling's own list.
class Intake {
 public:
  struct Settings {
    std::string queue;
    Strings hook_names;
    Duration long_poll{};
    std::optional<Duration> api_wait;
  };
  struct Listener {
    // Runs the callback once the notices are stored.
    std::function<void(const std::vector<hooks::Notice>&, net::Callback)> take;
    std::function<void()> unreadable;
    std::function<void(const Error&)> refused;  // The queue cannot be found, or used.
  };

  Intake(net::Loop& loop, Settings settings, Listener listener, aws::Account& account,
         aws::AutoScaling& scaling, Target& target);

  void start();

 private:
  void read_into(std::vector<hooks::Notice>& notices, const std::string& body) const;
  void find_queue();
  void poll();
  void read_marks();
  void survey();
  void look_into(const std::string& group, const std::vector<aws::AutoScaling::Waiter>& waiting);
  void check_terms(const std::string& group, const aws::Hook& hook) const;
  // Only the first failure in a row is a warning.
  void retry(const std::string& what, const Error& error, void (Intake::*step)());

  net::Loop& loop_;
  Settings settings_;
  Listener listener_;
  aws::Account& account_;
  aws::AutoScaling& scaling_;
  Target& target_;
  std::string queue_url_;
  std::set<std::string> checked_groups_;
  std::set<std::string> troubles_;  // The steps whose last try failed.
  Lane polls_{loop_, 1};
  Lane deletions_{loop_, 2};
  Lane marks_{loop_, 1};
  Lane surveys_{loop_, 1};
};

}  // namespace drover::cloud
