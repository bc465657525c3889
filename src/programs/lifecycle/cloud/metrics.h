#pragma once

#include "core/hooks/handler.h"

namespace drover::cloud {

// The handler's metrics, which have the same names as lifecycle-manager's.
class Metrics {
 public:
  explicit Metrics(Instant now) : counted_until_(now) {}

  void count(const hooks::News& news);
  void count(const hooks::Call& call, bool has_succeeded);
  void count_unreadable();
  // Call this after each step of the handler.
  void time_outages(const hooks::Handler& handler, Instant now);

  // In Prometheus' text format.
  [[nodiscard]] std::string text(const hooks::Handler& handler, std::size_t calls_under_way,
                                 Instant now) const;

 private:
  std::map<hooks::News::Kind, std::int64_t> news_;
  std::int64_t unreadable_ = 0;
  std::int64_t heartbeats_ = 0;
  std::int64_t failed_heartbeats_ = 0;
  Duration total_age_{};
  Duration past_outages_{};
  std::optional<Instant> outage_since_;
  Instant counted_until_;
};

}  // namespace drover::cloud
