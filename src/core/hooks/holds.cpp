// Keeping hooks alive, and ending them.

#include "base/probe.h"
#include "base/text.h"
#include "core/hooks/termination.h"

namespace drover::hooks {
namespace {

constexpr Duration kLongestRetry = 30s;

Duration heartbeat_interval(const Hold& hold) {
  return std::min<Duration>(
      (hold.terms ? hold.terms->heartbeat_timeout : kShortestHeartbeatTimeout) / 3, 5min);
}

std::string key_of(const Hold& hold) { return hold.notice.hook + "\n" + hold.notice.token; }

bool says_it_is_over(const Result<Reply>& reply) {
  return !reply && reply.error().code == Error::Code::kNotFound;
}

}  // namespace

// A hook that was found by polling has no token. Such a notice matches a hold that is open or has
// had a heartbeat. Such a hold matches a notice while it is open, or if the notice's time is not
// after its last heartbeat.
Hold* Termination::find_hold(const Notice& notice) {
  Hold* found = nullptr;
  for (Hold& hold : record_.holds) {
    if (hold.notice.hook != notice.hook) continue;
    if (hold.notice.token == notice.token) return &hold;
    if (notice.token.empty()
            ? hold.is_open() || hold.beat_at
            : hold.notice.token.empty() && (hold.is_open() || notice.time <= hold.beat_at))
      found = &hold;
  }
  return found;
}

Termination::Pulse& Termination::pulse_of(const Hold& hold) { return pulses_[key_of(hold)]; }

// Returns whether the hold is new.
bool Termination::add_hold(const Notice& notice) {
  Hold* known = find_hold(notice);
  // An instance that has been through a warm pool may be found waiting again, for a new hook.
  const bool may_be_next = record_.returns_to_pool && record_.step > Step::kCompleting &&
                           record_.release == Release::kNone && notice.token.empty();
  if (known != nullptr && (known->is_open() || (known->beat_at && !may_be_next))) {
    probe<"a notice is repeated">();
    known->notice.is_surely_ours |= notice.is_surely_ours;
    if (known->notice.token.empty()) known->notice.time = std::min(known->notice.time, notice.time);
    return false;
  }
  // The hold is new or never had a heartbeat accepted, so it has no state to keep.
  Hold& hold = known != nullptr ? *known : record_.holds.emplace_back();
  hold = {notice};
  pulse_of(hold) = {};
  return true;
}

// silence: a message may be days old, so AWS gets one chance to deny it before a node is touched.
bool Termination::is_vouched_for() const {
  const auto vouches = [this](const Hold& hold) {
    const Pulse* pulse = lookup(pulses_, key_of(hold));
    // An instance that is launched into a warm pool is found in the same state as one that returns.
    const bool may_be_a_launch = hold.notice.returns_to_pool && hold.notice.token.empty();
    return hold.beat_at >= record_.began ||
           (pulse != nullptr && pulse->was_tried && !may_be_a_launch);
  };
  return record_.step > Step::kFinding || record_.is_advice() || record_.spot_warned_at ||
         std::ranges::any_of(record_.holds, vouches);
}

void Termination::keep_holds(std::optional<Instant>& wake, const Moment& at) {
  for (Hold& hold : record_.holds) {
    if (!hold.is_open()) continue;
    Pulse& pulse = pulse_of(hold);
    if (record_.release == Release::kNone) {
      if (pulse.heartbeat.begin(at.now, wake)) ask(Heartbeat{hold.notice}, at);
    } else {
      constexpr Duration kLongestHeartbeatTimeout = 2h;
      const Instant lapses_at =
          hold.beat_at.value_or(hold.notice.time) +
          (hold.terms ? hold.terms->heartbeat_timeout : kLongestHeartbeatTimeout);
      if (at.now >= lapses_at) {
        end_hold(hold, Ending::kElsewhere, at);
      } else {
        pull_forward(wake, lapses_at);
      }
    }
    if (!hold.terms && pulse.terms.begin(at.now, wake)) ask(ReadTerms{hold.notice}, at);
  }
  // A completion failed or was cut short by a restart, so the node must be confirmed empty again.
  if (record_.step == Step::kCompleting &&
      std::ranges::none_of(record_.holds, [this](const Hold& hold) {
        return hold.is_open() && pulse_of(hold).completion.is_out();
      }))
    go_to(Step::kConfirming, at);
}

void Termination::complete_holds(const Moment& at) {
  if (record_.release == Release::kApiWait) return;
  for (const Hold& hold : record_.holds) {
    std::optional<Instant> ignored;  // The next confirmation comes soon enough.
    if (!hold.is_open() || !pulse_of(hold).completion.begin(at.now, ignored)) continue;
    ask(Complete{hold.notice, record_.drain_failed || record_.deregistration_failed}, at);
    record_.step = Step::kCompleting;
  }
}

void Termination::on_terms(Hold& hold, const Result<Reply>& reply, const Moment& at) {
  Pulse& pulse = pulse_of(hold);
  if (!reply) {
    if (pulse.terms.failures() == 0)
      tell(News::Kind::kTrouble, "its deadline is not known: " + reply.error().message, at);
    pulse.terms.failed(reply.error(), at.now, kLongestRetry, at.random);
    return;
  }
  pulse.terms.succeeded(Instant::max());
  hold.terms = std::get<Terms>(*reply);
  // AWS would have ended a hook as old as that, so the message's time is wrong.
  if (hold.notice.time + hold.terms->longest_hold() < record_.began)
    hold.notice.time = record_.began;
  pulse.heartbeat.no_later_than(hold.beat_at.value_or(at.now) + heartbeat_interval(hold));
  requests_.no_later_than(at.now);
}

void Termination::on_heartbeat(Hold& hold, Instant asked_at, const Result<Reply>& reply,
                               const Moment& at) {
  Pulse& pulse = pulse_of(hold);
  if (says_it_is_over(reply)) {
    pulse.heartbeat.succeeded(asked_at + heartbeat_interval(hold));
    // Our own completion may have overtaken the heartbeat. The completion's answer will tell.
    if (!pulse.completion.is_out()) end_hold(hold, Ending::kElsewhere, at);
    return;
  }
  if (!std::exchange(pulse.was_tried, true) && !hold.beat_at)
    tell(News::Kind::kReceived,
         fmt::format("holding the hook {} of group {}", quote(hold.notice.hook),
                     quote(hold.notice.group)),
         at);
  if (reply) {
    hold.beat_at = asked_at;
    pulse.heartbeat.succeeded(asked_at + heartbeat_interval(hold));
    return;
  }
  probe<"a heartbeat fails">();
  if (pulse.heartbeat.failures() == 0)
    tell(News::Kind::kTrouble, "a heartbeat failed: " + reply.error().message, at);
  pulse.heartbeat.failed(reply.error(), at.now,
                         std::min(heartbeat_interval(hold) / 3, kLongestRetry), at.random);
}

void Termination::on_completion(Hold& hold, bool abandons, const Result<Reply>& reply,
                                const Moment& at) {
  Pulse& pulse = pulse_of(hold);
  if (reply || says_it_is_over(reply)) {
    const Ending asked = abandons ? Ending::kAbandon : Ending::kContinue;
    end_hold(hold, reply || pulse.may_be_completed ? asked : Ending::kElsewhere, at);
    return;
  }
  probe<"a completion fails">();
  if (!std::exchange(pulse.may_be_completed, true))
    tell(News::Kind::kTrouble, "cannot complete the hook yet: " + reply.error().message, at);
  pulse.completion.failed(reply.error(), at.now, kLongestRetry, at.random);
}

void Termination::end_hold(Hold& hold, Ending ending, const Moment& at) {
  const bool is_stale = !hold.beat_at && !pulse_of(hold).was_tried;
  hold.ending = ending;
  if (is_stale) {
    probe<"a notice is for a hook that has ended">();
    if (!hold.notice.token.empty()) tell(News::Kind::kRejected, "its hook has already ended", at);
  } else if (ending == Ending::kContinue) {
    tell(News::Kind::kProcessed, "completed with CONTINUE", at);
  } else if (ending == Ending::kAbandon) {
    tell(News::Kind::kFailed, "completed with ABANDON", at);
  } else if (record_.step > Step::kForcing && !record_.drain_failed &&
             record_.release == Release::kNone) {
    tell(News::Kind::kProcessed, "its hook was ended elsewhere, after the drain", at);
  } else {
    tell(News::Kind::kFailed,
         fmt::format("its hook timed out or was ended elsewhere, while {}", name_of(record_.step)),
         at);
  }
  store(at);
  if (record_.is_held() || record_.step >= Step::kRemoving) return;
  // A handler with no disk knows of a pooled instance only by the mark on its node.
  if (!is_vouched_for() && record_.node.empty() &&
      !(record_.returns_to_pool && hold.notice.is_surely_ours)) {
    go_to(Step::kDone, at);
    return;
  }
  // A spot interruption's drain goes on to its own end.
  if (!record_.spot_warned_at || record_.step >= Step::kCompleting) let_go(at);
}

void Termination::release(Release cause, const Moment& at) {
  if (!record_.is_held() || record_.release >= cause) return;
  probe<"heartbeats are given up">();
  record_.release = cause;
  tell(News::Kind::kTrouble,
       cause == Release::kApiWait
           ? "--api-wait is over: heartbeats stop, and nothing will be completed"
           : "--max-time-to-process is over: heartbeats stop, and the work goes on",
       at);
}

}  // namespace drover::hooks
