#include "core/cluster/allocs/retries.h"

#include <algorithm>

namespace drover::cluster {
namespace {

// Retries that still count against `attempts` are kept too.
constexpr std::size_t kRetriesKept = 5;

Duration next_delay(const std::vector<model::Retry>& retries, const model::ReschedulePolicy& policy,
                    Instant now) {
  if (retries.empty() || policy.delay_function == "constant") return policy.delay;
  const model::Retry& last = retries.back();
  if (now - last.at > policy.max_delay) return policy.delay;  // It ran well for long enough.
  Duration growth = last.delay;
  if (policy.delay_function == "fibonacci") {
    const Duration before = retries.size() > 1 ? retries[retries.size() - 2].delay : 0s;
    // A longer delay dates from before the back-off was reset.
    growth = before <= last.delay ? before : 0s;
  }
  return std::clamp(last.delay + growth, policy.delay, policy.max_delay);
}

}  // namespace

bool add_retry(std::vector<model::Retry>& retries, const model::ReschedulePolicy& policy,
               const model::Alloc& failed, Instant now) {
  const auto counts = [&](const model::Retry& retry) {
    return !policy.unlimited && now - retry.at < policy.interval;
  };
  if (!policy.unlimited && std::ranges::count_if(retries, counts) >= policy.attempts) return false;
  const Duration delay = next_delay(retries, policy, now);
  retries.push_back({now + delay, delay, failed.id, failed.node});
  while (retries.size() > kRetriesKept && !counts(retries.front())) retries.erase(retries.begin());
  return true;
}

}  // namespace drover::cluster
