#pragma once

#include "base/random.h"
#include "base/result.h"
#include "base/time.h"

namespace drover::hooks {

// When to repeat one kind of call. At most one is in flight. This is not stored, so after a restart
// every call is due at once.
class Pace {
 public:
  // Whether to make the call now. If it is not yet due, pulls `wake` forward to when it is.
  bool begin(Instant now, std::optional<Instant>& wake) {
    if (is_out_) return false;
    if (due_ > now) pull_forward(wake, due_);
    return is_out_ = due_ <= now;
  }

  void succeeded(Instant next) { *this = Pace(next); }

  // brake: the wait doubles from 1 s. It is random, so that a thousand calls spread out.
  void failed(const Error& error, Instant now, Duration longest, Random& random) {
    const Duration wait = std::min<Duration>(1s * (1U << std::min(failures_, 10U)), longest);
    is_out_ = false;
    due_ = now + wait / 2 + Duration(random.below(wait.count() / 2));
    ++failures_;
    trouble_ = error.message;
  }

  void no_later_than(Instant moment) { due_ = std::min(due_, moment); }

  [[nodiscard]] bool is_out() const { return is_out_; }
  [[nodiscard]] unsigned failures() const { return failures_; }  // In a row.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  explicit Pace(Instant due = {}) : due_(due) {}

 private:
  Instant due_;
  bool is_out_ = false;
  unsigned failures_ = 0;
  std::string trouble_;
};

}  // namespace drover::hooks
