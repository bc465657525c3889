#include "core/hooks/handler.h"

#include "base/text.h"

namespace drover::hooks {

Handler::Handler(const Settings& settings, std::vector<Record> records, std::uint64_t seed)
    : settings_(settings), random_(seed) {
  for (Record& record : records) {
    last_serial_ = std::max(last_serial_, record.serial);
    const std::string instance = record.instance;
    terminations_.emplace(instance, std::move(record));
    schedule(instance, Instant{});
  }
}

void Handler::receive(const Notice& notice, Instant now) {
  if (notice.kind == Notice::Kind::kRebalance && !settings_.drains_on_rebalance) return;
  const auto [entry, is_new] =
      terminations_.try_emplace(notice.instance, Record{last_serial_ + 1, notice.instance, now});
  if (is_new) ++last_serial_;
  entry->second.receive(notice, moment(now));
  schedule(notice.instance, now);
}

void Handler::answer(const Call& call, const Result<Reply>& reply, Instant now) {
  Termination* termination = lookup(terminations_, call.instance);
  if (termination == nullptr || termination->record().serial != call.serial) return;
  termination->answer(call, reply, moment(now));
  schedule(call.instance, now);
}

Output Handler::advance(Instant now) {
  advance_due(now);
  give_turns(now);
  advance_due(now);
  return std::exchange(out_, {});
}

std::optional<Instant> Handler::wake_at() const {
  return agenda_.empty() ? std::nullopt : std::optional(agenda_.begin()->first);
}

void Handler::schedule(const std::string& instance, std::optional<Instant> when) {
  if (const auto old = due_.extract(instance)) agenda_.erase({old.mapped(), instance});
  if (!when) return;
  due_.emplace(instance, *when);
  agenda_.emplace(*when, instance);
}

void Handler::advance_due(Instant now) {
  while (!agenda_.empty() && agenda_.begin()->first <= now) {
    const std::string instance = agenda_.begin()->second;
    Termination& termination = terminations_.at(instance);
    if (termination.can_be_forgotten(now)) {
      out_.changes[termination.record().serial] = std::nullopt;
      terminations_.erase(instance);
      schedule(instance, std::nullopt);
    } else {
      schedule(instance, termination.advance(moment(now)));
    }
  }
}

// from-state: who has a turn is counted from the records each time.
void Handler::give_turns(Instant now) {
  std::int64_t free = settings_.max_drain_concurrency;
  std::vector<Termination*> queued;
  for (auto& [instance, termination] : terminations_) {
    if (termination.record().has_turn()) --free;
    if (termination.record().step == Step::kQueued) queued.push_back(&termination);
  }
  const auto last = queued.begin() + std::clamp<std::int64_t>(free, 0, std::ssize(queued));
  std::ranges::partial_sort(queued, last, {},
                            [](const Termination* each) { return each->record().serial; });
  for (auto next = queued.begin(); next != last; ++next) {
    (*next)->take_turn(moment(now));
    schedule((*next)->record().instance, now);
  }
}

}  // namespace drover::hooks
