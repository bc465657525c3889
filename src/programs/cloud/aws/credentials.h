#pragma once

#include <functional>
#include <mutex>

#include "programs/cloud/aws/endpoints.h"

namespace drover::cloud::aws {

struct Keys {
  std::string id;
  std::string secret;
  std::string token{};
  std::optional<Instant> expires_at{};  // On the wall clock.
};
HttpRequest signed_with(Keys keys, const Region& region, const Service& service,
                        HttpRequest request);

using KeySource = std::function<Result<Keys>()>;

// key_sources.cpp
// Returns the first key source that is configured, in the order of docs/aws.md.
Result<KeySource> find_key_source(const Region& region, bool only_shared_file);

// A source's keys, kept fresh. Thread-safe.
class Credentials {
 public:
  explicit Credentials(KeySource source) : source_(std::move(source)) {}

  Result<Keys> keys();
  // Call this when AWS has refused the keys, so that they are fetched again.
  void distrust();

 private:
  KeySource source_;
  std::mutex mutex_;
  Result<Keys> keys_ = unavailable("");
  Instant fetched_at_{};
  Instant fetch_at_{};
};

}  // namespace drover::cloud::aws
