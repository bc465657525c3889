#include "model/cron.h"

#include <re2/re2.h>

#include <algorithm>
#include <sstream>

#include "base/text.h"

namespace drover::model {
namespace {

using Values = std::bitset<130>;

struct Field {
  std::string_view name;
  int least;
  int most;
  std::string_view words{};  // For the values from `least` up.
};
constexpr Field kSecond{"second", 0, 59};
constexpr Field kMinute{"minute", 0, 59};
constexpr Field kHour{"hour", 0, 23};
constexpr Field kDay{"day of month", 1, 31};
constexpr Field kMonth{
    "month", 1, 12,
    "january february march april may june july august september october november december"};
constexpr Field kWeekday{"day of week", 0, 7,
                         "sunday monday tuesday wednesday thursday friday saturday"};
constexpr Field kYear{"year", 1970, 2099};

bool is_any(std::string_view text) { return text == "*" || text == "?"; }

Result<int> read_value(std::string_view text, const Field& field) {
  const Strings words = split(field.words, " ");
  const auto named = std::ranges::find_if(words, [&](const std::string& word) {
    return !text.empty() && (text == word || text == word.substr(0, 3));
  });
  if (named != words.end()) return static_cast<int>(named - words.begin());
  const int value = parse_integer<int>(text).value_or(-1);
  if (value >= field.least && value <= field.most) return value - field.least;
  return invalid("the {} must be from {} to {}, not {}", field.name, field.least, field.most,
                 quote(text));
}

// As in `*`, `5`, `5-20`, and any of them with `/3`.
Status read_range(std::string_view item, const Field& field, Values& values) {
  const Strings parts = split(item, "/");
  const Strings ends = split(parts[0], "-");
  const int step = parts.size() == 1 ? 1 : parse_integer<int>(parts[1]).value_or(0);
  if (parts.size() > 2 || ends.size() > 2 || step < 1 || step > field.most)
    return invalid("{} is no range for the {}", quote(item), field.name);
  int first = 0;
  int last = field.most - field.least;
  if (!is_any(parts[0])) first = TRY(read_value(ends[0], field));
  if (!is_any(parts[0]) && (ends.size() == 2 || parts.size() == 1))
    last = TRY(read_value(ends.back(), field));
  if (field.name == kWeekday.name && first > 0 && last == 0) last = 7;  // As in sat-sun.
  if (first > last) return invalid("the range {} ends before it begins", quote(item));
  for (int value = first; value <= last; value += step) values.set(value);
  return {};
}

Result<Values> read_list(std::string_view text, const Field& field) {
  Values values;
  for (const std::string& item : split(text, ",")) TRY(read_range(item, field, values));
  return values;
}

// From the second to the year.
Result<Strings> seven_fields(std::string_view text) {
  static const StringMap kShorthands{{"@yearly", "0 0 1 1 *"},  {"@annually", "0 0 1 1 *"},
                                     {"@monthly", "0 0 1 * *"}, {"@weekly", "0 0 * * 0"},
                                     {"@daily", "0 0 * * *"},   {"@hourly", "0 * * * *"}};
  const std::string* meant = lookup(kShorthands, trim(text));
  std::istringstream words(meant == nullptr ? ascii_lower(text) : *meant);
  Strings fields;
  for (std::string word; words >> word;) fields.push_back(word);
  if (fields.size() < 5 || fields.size() > 7)
    return invalid("it needs 5, 6 or 7 fields, or one of {}", join(keys_of(kShorthands), ", "));
  if (fields.size() == 5) fields.emplace_back("*");
  if (fields.size() == 6) fields.emplace(fields.begin(), "0");
  return fields;
}

int weekday_of(cctz::civil_day day) { return (static_cast<int>(cctz::get_weekday(day)) + 1) % 7; }

cctz::civil_day last_of_month(cctz::civil_day day) {
  return cctz::civil_day(cctz::civil_month(day) + 1) - 1;
}

// The nearest Monday to Friday within the same month.
cctz::civil_day nearest_workday(cctz::civil_day day) {
  if (weekday_of(day) == 6) return day + (day.day() == 1 ? 2 : -1);
  if (weekday_of(day) == 0) return day + (day == last_of_month(day) ? -2 : 1);
  return day;
}

}  // namespace

Result<Cron> Cron::parse(std::string_view text) {
  const Strings fields = TRY(seven_fields(text));
  Cron cron;
  cron.seconds_ = TRY(read_list(fields[0], kSecond));
  cron.minutes_ = TRY(read_list(fields[1], kMinute));
  cron.hours_ = TRY(read_list(fields[2], kHour));
  for (const std::string& item : split(fields[3], ",")) TRY(cron.read_day(item));
  cron.months_ = TRY(read_list(fields[4], kMonth));
  for (const std::string& item : split(fields[5], ",")) TRY(cron.read_weekday(item));
  cron.years_ = TRY(read_list(fields[6], kYear));
  cron.limits_days_ = !is_any(fields[3]);
  cron.limits_weekdays_ = !is_any(fields[5]);
  return cron;
}

Status Cron::read_day(std::string_view item) {
  if (item == "l" || item == "lw") {
    (item == "l" ? last_day_ : last_workday_) = true;
    return {};
  }
  if (!item.ends_with('w')) return read_range(item, kDay, days_);
  near_days_.set(TRY(read_value(item.substr(0, item.size() - 1), kDay)));
  return {};
}

// Sunday is both 0 and 7.
Status Cron::read_weekday(std::string_view item) {
  if (const std::size_t mark = item.find('#'); mark != std::string_view::npos) {
    const int week = TRY(read_value(item.substr(mark + 1), {"week", 1, 5}));
    nth_weekdays_.set((7 * week) + (TRY(read_value(item.substr(0, mark), kWeekday)) % 7));
  } else if (item.ends_with('l')) {
    last_weekdays_.set(TRY(read_value(item.substr(0, item.size() - 1), kWeekday)) % 7);
  } else {
    TRY(read_range(item, kWeekday, weekdays_));
    if (weekdays_[7]) weekdays_.set(0);
  }
  return {};
}

bool Cron::is_in_days(cctz::civil_day day) const {
  const cctz::civil_day last = last_of_month(day);
  for (cctz::civil_day near = day - 2; near <= day + 2; ++near) {
    if (near_days_[near.day() - 1] && nearest_workday(near) == day) return true;
  }
  return days_[day.day() - 1] || (last_day_ && day == last) ||
         (last_workday_ && day == nearest_workday(last));
}

bool Cron::is_in_weekdays(cctz::civil_day day) const {
  const int weekday = weekday_of(day);
  return weekdays_[weekday] || nth_weekdays_[((day.day() - 1) / 7 * 7) + weekday] ||
         (last_weekdays_[weekday] && day + 7 > last_of_month(day));
}

// If both the day of the month and the weekday are restricted, either may match.
bool Cron::fires_on(cctz::civil_day day) const {
  if (limits_days_ && limits_weekdays_) return is_in_days(day) || is_in_weekdays(day);
  return is_in_days(day) && is_in_weekdays(day);
}

std::optional<cctz::civil_second> Cron::first_from(cctz::civil_second time,
                                                   cctz::civil_second end) const {
  while (time < end && time.year() <= kYear.most) {
    if (time.year() < kYear.least || !years_[time.year() - kYear.least]) {
      time = cctz::civil_year(time) + 1;
    } else if (!months_[time.month() - 1]) {
      time = cctz::civil_month(time) + 1;
    } else if (!fires_on(cctz::civil_day(time))) {
      time = cctz::civil_day(time) + 1;
    } else if (!hours_[time.hour()]) {
      time = cctz::civil_hour(time) + 1;
    } else if (!minutes_[time.minute()]) {
      time = cctz::civil_minute(time) + 1;
    } else if (!seconds_[time.second()]) {
      ++time;
    } else {
      return time;
    }
  }
  return std::nullopt;
}

// Steps from one clock change to the next, since the zone's offset is constant between them.
std::optional<Instant> Cron::first_after(Instant moment, const cctz::time_zone& zone) const {
  const bool is_hourly = hours_.count() == 24;
  auto from = std::chrono::floor<std::chrono::seconds>(moment);
  cctz::civil_second local = cctz::convert(from, zone);
  std::optional<cctz::civil_second> match = first_from(local + 1);
  while (match) {
    const auto due = from + std::chrono::seconds(*match - local);
    cctz::time_zone::civil_transition change;
    if (zone.next_transition(from, &change) && change.from <= *match) {
      from += std::chrono::seconds(change.from - local);
      // The clock change skipped the matching time.
      if (*match < change.to && !is_hourly) return from;
      local = change.to;
      match = *match < local ? first_from(local) : first_from(local, change.from).value_or(*match);
    } else if (is_hourly || zone.lookup(*match).pre == due) {
      return due;
    } else {
      match = first_from(*match + 1);  // The clock change repeated this time, so skip it.
    }
  }
  return std::nullopt;
}

Result<cctz::time_zone> zone_named(const std::string& name) {
  // The name is checked first, since cctz would also accept the path of any file.
  static const RE2 kName(R"([A-Z][\w+-]{0,31}(/[\w+-]{1,32}){0,2})");
  cctz::time_zone zone;
  if (name.empty() || (RE2::FullMatch(name, kName) && cctz::load_time_zone(name, &zone)))
    return zone;
  return invalid("Invalid time zone {}: give a name such as \"Europe/Oslo\"", quote(name));
}

}  // namespace drover::model
