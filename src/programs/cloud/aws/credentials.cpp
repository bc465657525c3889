#include "programs/cloud/aws/credentials.h"

#include "io/os/log.h"
#include "programs/cloud/clock.h"

namespace drover::cloud::aws {
namespace {

constexpr Duration kSoonestFetch = 1s;

Duration time_to_keep(const Keys& keys) {
  constexpr Duration kRefreshAhead = 15min;
  if (!keys.expires_at) return 1min;  // The keys' file may be rewritten.
  const Duration left = *keys.expires_at - now().wall;
  return std::max({left - kRefreshAhead, std::min<Duration>(left / 4, 30s), kSoonestFetch});
}

}  // namespace

HttpRequest signed_with(Keys keys, const Region& region, const Service& service,
                        HttpRequest request) {
  if (!keys.token.empty()) request.headers["X-Amz-Security-Token"] = keys.token;
  request.signing = {region.signing_region(service), std::string(service.name), std::move(keys.id),
                     std::move(keys.secret)};
  return request;
}

Result<Keys> Credentials::keys() {
  const std::scoped_lock lock(mutex_);
  if (now().steady < fetch_at_) return keys_;
  Result<Keys> fresh = source_();
  if (fresh && (fresh->id.empty() || fresh->secret.empty()))
    fresh = unavailable("the source gave no access key");
  if (fresh) {
    keys_ = std::move(fresh);
  } else if (keys_ && keys_->expires_at.value_or(Instant::max()) > now().wall) {
    log::warn("cannot refresh the AWS credentials, so the old ones stay in use: {}",
              fresh.error().message);
  } else {
    // The error must never be kNotFound, which callers take to mean that a hook has ended.
    keys_ = unavailable("no AWS credentials: {}", fresh.error().message);
  }
  fetched_at_ = now().steady;
  fetch_at_ = fetched_at_ + (keys_ ? time_to_keep(*keys_) : kSoonestFetch);
  return keys_;
}

void Credentials::distrust() {
  const std::scoped_lock lock(mutex_);
  fetch_at_ = std::min(fetch_at_, fetched_at_ + kSoonestFetch);
}

}  // namespace drover::cloud::aws
