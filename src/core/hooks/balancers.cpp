// Deregisters an instance from its load balancers.

#include "base/probe.h"
#include "base/text.h"
#include "core/hooks/termination.h"

namespace drover::hooks {

bool Termination::should_deregister(const Moment& at) const {
  if (!at.settings.deregisters || record_.is_deregistered || record_.step > Step::kDeregistering)
    return false;
  // The exclusion comes first, or the cluster would register the instance again.
  if (record_.step == Step::kDeregistering && is_excluded_) return true;
  return is_near(at) && !record_.node.empty();
}

void Termination::on_deregistration(const Result<Reply>& reply, const Moment& at) {
  constexpr int kMostRefusals = 3;
  if (!reply) {
    if (deregistration_.failures() == 0)
      tell(News::Kind::kTrouble, "cannot deregister yet: " + reply.error().message, at);
    deregistration_.failed(reply.error(), at.now, 30s, at.random);
    // silence: only an error that is known to be final may end anything.
    if (reply.error().code != Error::Code::kInvalid || ++refusals_ < kMostRefusals) return;
    probe<"a deregistration is refused">();
    record_.deregistration_failed = true;
    tell(News::Kind::kDeregistrationFailed, "cannot deregister: " + reply.error().message, at);
  } else {
    for (BalancerTarget& known : balancers_) known.has_left = true;
    for (const BalancerTarget& place : std::get<BalancerTargets>(*reply)) {
      std::erase_if(balancers_, [&](const BalancerTarget& known) {
        return known.balancer == place.balancer && known.port == place.port;
      });
      balancers_.push_back(place);
    }
    deregistration_.succeeded(at.now + std::clamp<Duration>(record_.spent_in_step / 5, 1s, 10s));
    const bool has_left = std::ranges::all_of(balancers_, &BalancerTarget::has_left);
    // While its connections drained, it may have been put into another balancer.
    const bool looks_again = std::exchange(is_leaving_balancers_, !has_left) && has_left;
    if (looks_again) {
      balancers_since_ = at.now;
      deregistration_.no_later_than(at.now);
    }
    if (!has_left || looks_again) return;
    tell(News::Kind::kDeregistered,
         balancers_.empty() ? "it is in no load balancer" : "it has left its load balancers", at);
  }
  record_.is_deregistered = true;
  if (record_.step == Step::kDeregistering) go_to(Step::kConfirming, at);
}

}  // namespace drover::hooks
