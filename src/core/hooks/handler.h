#pragma once

#include <set>

#include "core/hooks/termination.h"

namespace drover::hooks {

// The core of `drover lifecycle serve`: every termination, and their turns to drain. After each
// event, call advance(). A message may be deleted once the changes up to its notice are stored.
class Handler {
 public:
  using Terminations = std::map<std::string, Termination, std::less<>>;  // By instance.

  Handler(const Settings& settings, std::vector<Record> records, std::uint64_t seed);

  void receive(const Notice& notice, Instant now);
  // Requires: each call is answered once.
  void answer(const Call& call, const Result<Reply>& reply, Instant now);
  // Requires: `now` never decreases.
  [[nodiscard]] Output advance(Instant now);
  [[nodiscard]] std::optional<Instant> wake_at() const;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Terminations& terminations() const { return terminations_; }

 private:
  Moment moment(Instant now) { return {settings_, now, random_, out_}; }
  void schedule(const std::string& instance, std::optional<Instant> when);
  void advance_due(Instant now);
  void give_turns(Instant now);

  Settings settings_;
  Random random_;
  Terminations terminations_;
  std::uint64_t last_serial_ = 0;
  std::set<std::pair<Instant, std::string>> agenda_;
  std::map<std::string, Instant> due_;  // The times in `agenda_`, by instance.
  Output out_;
};

}  // namespace drover::hooks
