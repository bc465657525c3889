#include "core/hooks/termination.h"

#include "base/overloaded.h"
#include "base/probe.h"

namespace drover::hooks {

void Termination::receive(const Notice& notice, const Moment& at) {
  const bool was_advice = record_.is_advice();
  switch (notice.kind) {
    case Notice::Kind::kHook:
      if (!add_hold(notice)) {
        store(at);
        return;
      }
      record_.release = Release::kNone;
      record_.returns_to_pool = notice.returns_to_pool;
      // silence: each hook has the whole of --api-wait, however long an earlier notice has waited.
      if (record_.outage_since) record_.outage_since = at.now;
      break;
    case Notice::Kind::kSpot:
      if (record_.spot_warned_at && notice.time < *record_.spot_warned_at + kSpotWarning) return;
      record_.spot_warned_at = notice.time;
      tell(News::Kind::kReceived, "a spot interruption takes it in two minutes", at);
      break;
    case Notice::Kind::kRebalance: store(at); return;
  }
  if (was_advice || record_.step > Step::kCompleting) begin_again(notice, at);
  requests_.no_later_than(at.now);
  store(at);
}

// An instance that was stopped comes back under its id, with new work and in its load balancers.
void Termination::begin_again(const Notice& notice, const Moment& at) {
  probe<"a termination is opened again">(record_.step > Step::kCompleting);
  if (notice.kind == Notice::Kind::kHook && record_.spot_warned_at < at.now - kSpotWarning)
    record_.spot_warned_at.reset();
  record_.began = at.now;
  record_.attempt = 0;
  record_.spent = {};
  record_.drain_failed = record_.is_deregistered = record_.deregistration_failed = false;
  record_.let_go_at.reset();
  for (auto& [hold, pulse] : pulses_) pulse.was_tried = false;
  refusals_ = 0;
  balancers_.clear();
  go_to(Step::kFinding, at);
}

void Termination::answer(const Call& call, const Result<Reply>& reply, const Moment& at) {
  const Record before = record_;
  const auto on_open_hold = [this](const Notice& hook, auto act) {
    if (Hold* hold = find_hold(hook); hold != nullptr && hold->is_open()) act(*hold);
  };
  match(
      call.what,
      [&](const Heartbeat& beat) {
        on_open_hold(beat.hook, [&](Hold& hold) { on_heartbeat(hold, call.asked_at, reply, at); });
      },
      [&](const Complete& end) {
        on_open_hold(end.hook, [&](Hold& hold) { on_completion(hold, end.abandons, reply, at); });
      },
      [&](const ReadTerms& read) {
        on_open_hold(read.hook, [&](Hold& hold) { on_terms(hold, reply, at); });
      },
      [&](const NodeRequest&) {
        if (reply) {
          on_node_status(std::get<NodeStatus>(*reply), call, at);
        } else {
          on_outage(reply.error(), call.asked_at, at);
        }
      },
      [&](const RemoveNode&) { on_removal(reply, at); },
      [&](const Deregister&) { on_deregistration(reply, at); },
      [&](const ReadPoolState&) { on_pool_state(reply, at); });
  if (record_ != before) store(at);
}

std::optional<Instant> Termination::advance(const Moment& at) {
  // way-out: with no hook, only the clock says that AWS has the instance.
  if (!record_.is_held() && record_.step < Step::kRemoving &&
      at.now >= record_.deadline().value_or(record_.began + kLongestHold))
    let_go(at);
  if (record_.step == Step::kQueued && is_near(at)) {
    probe<"a deadline needs no turn">();
    take_turn(at);
  }
  if (record_.step == Step::kDone) return forget_at();

  std::optional<Instant> wake;
  if (record_.step == Step::kPooled) {
    if (pool_.begin(at.now, wake)) ask(ReadPoolState{}, at);
    return wake;
  }
  keep_holds(wake, at);
  if (!is_vouched_for()) return wake;
  if (record_.step != Step::kCompleting && requests_.begin(at.now, wake)) {
    requested_in_ = record_.step;
    ask(next_request(at), at);
  }
  if (should_deregister(at) && deregistration_.begin(at.now, wake))
    ask(Deregister{std::max(record_.began, balancers_since_)}, at);
  if (!is_near(at)) pull_forward(wake, near_from(at.settings));
  return wake;
}

// Long enough for a hook whose heartbeats have stopped to be over, and so not to be found again.
Instant Termination::forget_at() const {
  constexpr Duration kMemory = 2h + 10min;
  return record_.let_go_at.value_or(record_.began) + kMemory;
}

bool Termination::can_be_forgotten(Instant now) const {
  return record_.step == Step::kDone && now >= forget_at();
}

// From this time on the deadline is too near to take the steps one after another.
std::optional<Instant> Termination::near_from(const Settings& settings) const {
  if (record_.spot_warned_at) return record_.spot_warned_at;
  const std::optional<Instant> deadline = record_.deadline();
  if (!deadline) return std::nullopt;
  return *deadline -
         std::min<Duration>(settings.force_wait() + 30s, (*deadline - record_.began) / 4);
}

bool Termination::is_near(const Moment& at) const {
  return at.now >= near_from(at.settings).value_or(Instant::max());
}

void Termination::ask(decltype(Call::what) what, const Moment& at) const {
  at.out.calls.push_back({record_.serial, record_.instance, at.now, std::move(what)});
}

void Termination::tell(News::Kind kind, std::string message, const Moment& at) const {
  at.out.news.push_back(
      {kind,
       record_.holds.empty() ? Notice{.instance = record_.instance} : record_.holds.back().notice,
       std::move(message), at.now - record_.began, balancers_});
}

}  // namespace drover::hooks
