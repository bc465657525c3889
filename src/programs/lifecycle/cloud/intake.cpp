#include "programs/lifecycle/cloud/intake.h"

#include "io/os/log.h"
#include "programs/lifecycle/cloud/aws/queue.h"

namespace drover::cloud {

Intake::Intake(net::Loop& loop, Settings settings, Listener listener, aws::Account& account,
               aws::AutoScaling& scaling, Target& target)
    : loop_(loop),
      settings_(std::move(settings)),
      listener_(std::move(listener)),
      account_(account),
      scaling_(scaling),
      target_(target) {}

void Intake::start() {
  find_queue();
  read_marks();
  survey();
}

void Intake::retry(const std::string& what, const Error& error, void (Intake::*step)()) {
  const bool is_first = troubles_.insert(what).second;
  log::write(is_first ? log::Level::kWarn : log::Level::kDebug,
             fmt::format("cannot {}, and will go on trying: {}", what, error.message));
  loop_.after(is_first ? 1s : 5s, [this, step] { (this->*step)(); });
}

void Intake::read_into(std::vector<hooks::Notice>& notices, const std::string& body) const {
  const Result<std::optional<hooks::Notice>> notice = hooks::read_message(body, now());
  if (notice && *notice) notices.push_back(**notice);
  if (notice) return;
  log::warn("dropping an unreadable message: {}: {}", notice.error().message, quote(body));
  listener_.unreadable();
}

void Intake::find_queue() {
  polls_.run([this] { return aws::find_queue(account_, settings_.queue); },
             [this](const Result<std::string>& url) {
               if (url) {
                 queue_url_ = *url;
                 log::info("listening to the queue {}", queue_url_);
                 poll();
                 return;
               }
               if (url.error().code != Error::Code::kUnavailable)
                 listener_.refused(
                     {url.error().code, fmt::format("the queue {}: {}", quote(settings_.queue),
                                                    url.error().message)});
               retry("find the queue", url.error(), &Intake::find_queue);
             });
}

void Intake::poll() {
  polls_.run([this] { return aws::receive_messages(account_, queue_url_, settings_.long_poll); },
             [this](const Result<std::vector<aws::Message>>& messages) {
               if (!messages) {
                 retry("receive messages", messages.error(), &Intake::poll);
                 return;
               }
               troubles_.erase("receive messages");
               std::vector<hooks::Notice> notices;
               for (const aws::Message& message : *messages) read_into(notices, message.body);
               listener_.take(notices, [this, messages = *messages] {
                 for (const aws::Message& message : messages) {
                   deletions_.run(
                       [this, message] {
                         return aws::delete_message(account_, queue_url_, message.receipt);
                       },
                       [](const Status& deleted) {
                         if (!deleted)
                           log::warn("cannot delete a message, so it will come again: {}",
                                     deleted.error().message);
                       });
                 }
               });
               loop_.after(messages->empty() ? 100ms : 0ms, [this] { poll(); });
             });
}

void Intake::read_marks() {
  marks_.run([this] { return target_.marks(); },
             [this](const Result<Strings>& marks) {
               if (!marks) {
                 retry("list the cluster's nodes", marks.error(), &Intake::read_marks);
                 return;
               }
               std::vector<hooks::Notice> notices;
               for (const std::string& mark : *marks) read_into(notices, mark);
               listener_.take(notices, [] {});
             });
}

void Intake::survey() {
  static constexpr Duration kBetweenSurveys = 2min;
  surveys_.run([this] { return scaling_.survey(); },
               [this](const Result<aws::AutoScaling::Survey>& groups) {
                 if (!groups) {
                   retry("look for waiting instances", groups.error(), &Intake::survey);
                   return;
                 }
                 troubles_.erase("look for waiting instances");
                 for (const auto& [group, waiting] : *groups) {
                   if (!waiting.empty()) look_into(group, waiting);
                 }
                 for (const auto& [group, waiting] : *groups) {
                   if (waiting.empty() && !checked_groups_.contains(group))
                     look_into(group, waiting);
                 }
                 loop_.after(kBetweenSurveys, [this] { survey(); });
               });
}

void Intake::look_into(const std::string& group,
                       const std::vector<aws::AutoScaling::Waiter>& waiting) {
  surveys_.run(
      [this, group] { return scaling_.hooks_of(group, 0s); },
      [this, group, waiting](const Result<aws::Hooks>& hooks) {
        if (!hooks) {
          log::warn("cannot read the hooks of group {}: {}", quote(group), hooks.error().message);
          return;
        }
        const bool is_new = checked_groups_.insert(group).second;
        std::vector<hooks::Notice> notices;
        for (const aws::Hook& hook : *hooks) {
          const bool is_ours = hook.notifies(settings_.queue);
          if (!is_ours &&
              (hook.notifies_a_queue() || std::ranges::count(settings_.hook_names, hook.name) == 0))
            continue;
          if (is_new) check_terms(group, hook);
          for (const auto& [instance, returns_to_pool] : waiting)
            notices.push_back({.instance = instance,
                               .time = now().steady,
                               .group = group,
                               .hook = hook.name,
                               .is_surely_ours = is_ours,
                               .returns_to_pool = returns_to_pool});
        }
        listener_.take(notices, [] {});
      });
}

void Intake::check_terms(const std::string& group, const aws::Hook& hook) const {
  const Duration longest = hook.terms.longest_hold();
  const std::string fact = fmt::format("the hook {} of group {} can hold an instance for {}",
                                       quote(hook.name), quote(group), format_duration(longest));
  if (settings_.api_wait <= longest) {
    log::info("{}", fact);
    return;
  }
  log::warn(
      "{}, which is less than --api-wait of {}. AWS allows 100 heartbeat timeouts, and at most 48h",
      fact, format_duration(*settings_.api_wait));
}

}  // namespace drover::cloud
