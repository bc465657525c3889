#pragma once

#include <cctz/time_zone.h>

#include <bitset>
#include <optional>

#include "base/result.h"
#include "base/time.h"

namespace drover::model {

// One cron expression. docs/schedules.md has its notation, and the rule for a change of the clocks.
class Cron {
 public:
  static Result<Cron> parse(std::string_view text);

  [[nodiscard]] std::optional<Instant> first_after(Instant moment,
                                                   const cctz::time_zone& zone) const;

 private:
  using Values = std::bitset<130>;  // Indexed by a value's offset from the field's minimum.

  Status read_day(std::string_view item);
  Status read_weekday(std::string_view item);
  [[nodiscard]] bool is_in_days(cctz::civil_day day) const;
  [[nodiscard]] bool is_in_weekdays(cctz::civil_day day) const;
  [[nodiscard]] bool fires_on(cctz::civil_day day) const;
  [[nodiscard]] std::optional<cctz::civil_second> first_from(
      cctz::civil_second time, cctz::civil_second end = cctz::civil_second::max()) const;

  Values seconds_;
  Values minutes_;
  Values hours_;
  Values months_;
  Values years_;

  bool limits_days_ = false;
  Values days_;
  Values near_days_;  // 15W
  bool last_day_ = false;
  bool last_workday_ = false;

  bool limits_weekdays_ = false;
  Values weekdays_;
  Values last_weekdays_;  // 5L
  Values nth_weekdays_;   // 5#2, as 7 for each earlier week, plus the weekday.
};

// A zone of the IANA database. An empty name is UTC.
Result<cctz::time_zone> zone_named(const std::string& name);

}  // namespace drover::model
