// Go's time layouts.
#include <cctz/time_zone.h>

#include <algorithm>
#include <array>

#include "lang/gotemplate/functions.h"
#include "lang/gotemplate/times.h"

namespace drover::gotemplate {

namespace {

constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdays{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                    "Friday", "Saturday", "Sunday"};

struct Parts {
  int year = 0;
  int short_year = -1;
  int month = 1;
  int day = 1;
  int day_of_year = -1;
  int hour = 0;
  int hour_of_12 = -1;
  int minute = 0;
  int second = 0;
};

struct NumberMark {
  std::string_view mark;
  int Parts::* part;
  int width;  // 0 for no padding.
};
constexpr std::array<NumberMark, 16> kNumberMarks{{{"2006", &Parts::year, 4},
                                                   {"002", &Parts::day_of_year, 3},
                                                   {"__2", &Parts::day_of_year, 3},
                                                   {"01", &Parts::month, 2},
                                                   {"02", &Parts::day, 2},
                                                   {"_2", &Parts::day, 2},
                                                   {"03", &Parts::hour_of_12, 2},
                                                   {"04", &Parts::minute, 2},
                                                   {"05", &Parts::second, 2},
                                                   {"06", &Parts::short_year, 2},
                                                   {"15", &Parts::hour, 2},
                                                   {"1", &Parts::month, 0},
                                                   {"2", &Parts::day, 0},
                                                   {"3", &Parts::hour_of_12, 0},
                                                   {"4", &Parts::minute, 0},
                                                   {"5", &Parts::second, 0}}};

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }
bool is_offset_mark(std::string_view mark) { return mark.size() > 2 && mark.substr(1, 2) == "07"; }
bool is_fraction_mark(std::string_view mark) {
  return mark.size() > 1 && (mark[0] == '.' || mark[0] == ',');
}

const NumberMark* number_mark(std::string_view mark) {
  const auto* found = std::ranges::find(kNumberMarks, mark, &NumberMark::mark);
  return found == kNumberMarks.end() ? nullptr : found;
}

// Removes the layout's next mark, or one byte of plain text.
std::string_view take_mark(std::string_view& layout) {
  const auto take = [&](std::size_t size) {
    return std::exchange(layout, layout.substr(size)).substr(0, size);
  };
  if (layout.starts_with("_2006")) return take(1);
  for (const std::string_view mark :
       {"January", "Monday", "MST", "PM", "pm", "Z07:00:00", "Z070000", "Z07:00", "Z0700", "Z07",
        "-07:00:00", "-070000", "-07:00", "-0700", "-07"}) {
    if (layout.starts_with(mark)) return take(mark.size());
  }
  if ((layout.starts_with("Jan") || layout.starts_with("Mon")) &&
      (layout.size() == 3 || std::islower(static_cast<unsigned char>(layout[3])) == 0))
    return take(3);
  for (const NumberMark& number : kNumberMarks) {
    if (layout.starts_with(number.mark)) return take(number.mark.size());
  }
  if (is_fraction_mark(layout) && (layout[1] == '0' || layout[1] == '9')) {
    const std::size_t end = std::min(layout.find_first_not_of(layout[1], 1), layout.size());
    if (end == layout.size() || !is_decimal_digit(layout[end])) return take(end);
  }
  return take(1);
}

std::string format_offset(int offset, std::string_view mark) {
  if (offset == 0 && mark[0] == 'Z') return "Z";
  const int size = std::abs(offset);
  const std::string full =
      fmt::format("{0}{1:02}{4}{2:02}{4}{3:02}", offset < 0 ? '-' : '+', size / 3600,
                  size / 60 % 60, size % 60, contains(mark, ":") ? ":" : "");
  return full.substr(0, mark.size());
}

std::string format_fraction(int nanoseconds, std::string_view mark) {
  std::string digits = fmt::format("{:09}", nanoseconds).substr(0, mark.size() - 1);
  if (mark[1] == '9') digits.erase(digits.find_last_not_of('0') + 1);
  return digits.empty() ? "" : mark[0] + digits;
}

std::string format_mark(const Time& time, std::string_view mark) {
  const cctz::civil_second at = cctz::civil_second() + time.seconds + time.offset;
  if (const NumberMark* number = number_mark(mark)) {
    const auto year = static_cast<int>(at.year());
    const Parts parts{year,
                      year % 100,
                      at.month(),
                      at.day(),
                      cctz::get_yearday(cctz::civil_day(at)),
                      at.hour(),
                      ((at.hour() + 11) % 12) + 1,
                      at.minute(),
                      at.second()};
    return mark[0] == '_' ? fmt::format("{:{}}", parts.*number->part, number->width)
                          : fmt::format("{:0{}}", parts.*number->part, number->width);
  }
  const std::size_t length = mark.size() == 3 ? 3 : std::string::npos;
  if (mark.starts_with("Jan")) return std::string(kMonths.at(at.month() - 1).substr(0, length));
  if (mark.starts_with("Mon"))
    return std::string(
        kWeekdays.at(static_cast<std::size_t>(cctz::get_weekday(cctz::civil_day(at))))
            .substr(0, length));
  if (mark == "PM") return at.hour() < 12 ? "AM" : "PM";
  if (mark == "pm") return at.hour() < 12 ? "am" : "pm";
  if (mark == "MST") return time.zone.empty() ? format_offset(time.offset, "-0700") : time.zone;
  if (is_offset_mark(mark)) return format_offset(time.offset, mark);
  return is_fraction_mark(mark) ? format_fraction(time.nanoseconds, mark) : std::string(mark);
}

class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  std::optional<Time> read(std::string_view layout) {
    while (!layout.empty()) {
      const std::string_view mark = take_mark(layout);
      if (!read_mark(mark)) return std::nullopt;
      // A fraction may follow the seconds, though the layout has none.
      if (mark.ends_with('5') && mark != "15" && !is_fraction_mark(layout)) read_fraction();
    }
    return rest_.empty() ? assemble() : std::nullopt;
  }

 private:
  bool accept(std::string_view word) {
    if (!equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool read_number(std::size_t least, std::size_t most, int& number) {
    std::size_t size = 0;
    while (size < std::min(most, rest_.size()) && is_decimal_digit(rest_[size])) ++size;
    number = parse_integer<int>(rest_.substr(0, size)).value_or(0);
    rest_.remove_prefix(size);
    return size >= least;
  }

  void read_fraction() {
    if (!is_fraction_mark(rest_) || !is_decimal_digit(rest_[1])) return;
    const std::size_t end = std::min(rest_.find_first_not_of("0123456789", 1), rest_.size());
    nanoseconds_ =
        parse_integer<int>(fmt::format("{:0<9.9}", rest_.substr(1, end - 1))).value_or(0);
    rest_.remove_prefix(end);
  }

  bool read_offset(std::string_view mark) {
    offset_ = 0;
    if (mark[0] == 'Z' && accept("Z")) return true;
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (!accept("+") && !accept("-")) return false;
    mark.remove_prefix(1);
    for (int unit = 3600; !mark.empty(); unit /= 60, mark.remove_prefix(2)) {
      if (mark[0] == ':' && !accept(":")) return false;
      if (mark[0] == ':') mark.remove_prefix(1);
      int number = 0;
      if (!read_number(2, 2, number)) return false;
      *offset_ += sign * number * unit;
    }
    return true;
  }

  bool read_mark(std::string_view mark) {
    if (const NumberMark* number = number_mark(mark)) {
      while (mark[0] == '_' && accept(" ")) {
      }
      const bool is_padded = mark[0] == '0' || mark == "2006";
      return read_number(is_padded ? number->width : 1, std::max(number->width, 2),
                         parts_.*number->part);
    }
    const auto is_next = [&](std::string_view name) {
      return accept(mark.size() == 3 ? name.substr(0, 3) : name);
    };
    if (mark.starts_with("Mon")) return std::ranges::any_of(kWeekdays, is_next);
    if (mark.starts_with("Jan")) {
      parts_.month = static_cast<int>(std::ranges::find_if(kMonths, is_next) - kMonths.begin()) + 1;
      return true;
    }
    if (mark == "PM" || mark == "pm") {
      is_afternoon_ = accept("pm");
      return *is_afternoon_ || accept("am");
    }
    if (mark == "MST") {
      zone_ = rest_.substr(0, rest_.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
      return zone_.size() >= 3 && accept(zone_);
    }
    if (is_offset_mark(mark)) return read_offset(mark);
    if (is_fraction_mark(mark)) read_fraction();
    return is_fraction_mark(mark) || (rest_.starts_with(mark) && accept(mark));
  }

  std::optional<Time> assemble() {
    Parts& p = parts_;
    if (p.short_year >= 0) p.year = p.short_year + (p.short_year >= 69 ? 1900 : 2000);
    if (p.hour_of_12 > 12) return std::nullopt;
    if (p.hour_of_12 >= 0)
      p.hour = is_afternoon_ ? (p.hour_of_12 % 12) + (*is_afternoon_ ? 12 : 0) : p.hour_of_12;
    cctz::civil_second at(p.year, p.month, p.day, p.hour, p.minute, p.second);
    if (at.month() != p.month || at.day() != p.day || at.hour() != p.hour ||
        at.minute() != p.minute)
      return std::nullopt;
    if (p.day_of_year > 0)
      at = cctz::civil_second{p.year, 1, p.day_of_year, p.hour, p.minute, p.second};
    const std::int64_t seconds = at - cctz::civil_second();
    const cctz::time_zone here = cctz::local_time_zone();
    const auto local = here.lookup(here.lookup(at).pre);
    const int offset = offset_.value_or(zone_.empty() || zone_ == local.abbr ? local.offset : 0);
    if (zone_.empty() && offset == local.offset) zone_ = local.abbr;
    return Time{seconds - offset, nanoseconds_, offset, zone_};
  }

  std::string_view rest_;
  Parts parts_;
  int nanoseconds_ = 0;
  std::optional<int> offset_;
  std::optional<bool> is_afternoon_;
  std::string zone_;
};

}  // namespace

std::string format_time(const Time& time, std::string_view layout) {
  std::string text;
  for (layout = small(layout); !layout.empty();) text += format_mark(time, take_mark(layout));
  return text;
}

std::optional<Time> parse_time(std::string_view text, std::string_view layout) {
  return TimeReader(text).read(small(layout));
}

}  // namespace drover::gotemplate
