#include "base/time.h"

#include <cctz/time_zone.h>
#include <re2/re2.h>

#include "lang/hcl/functions.h"

namespace drover::hcl {
namespace {

struct Timestamp {
  cctz::time_point<cctz::seconds> instant;
  cctz::time_zone zone;  // The offset that it was written with.

  [[nodiscard]] bool utc() const { return zone.lookup(instant).offset == 0; }
  [[nodiscard]] std::string as(const std::string& pattern) const {
    return cctz::format(pattern, instant, zone);
  }
};

Timestamp read_timestamp(const std::string& text) {
  static const RE2 kShape(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|([-+])(\d\d):(\d\d)))");
  Timestamp stamp;
  std::string sign;
  std::string hours;
  std::string minutes;
  if (!RE2::FullMatch(text, kShape, &sign, &hours, &minutes) ||
      !cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text, stamp.zone, &stamp.instant)) {
    throw BadValue(quote(text) + " is not an RFC 3339 timestamp");
  }
  const Duration offset = parse_duration(sign + hours + "h" + minutes + "m").value_or(0s);
  stamp.zone = cctz::fixed_time_zone(std::chrono::floor<cctz::seconds>(offset));
  return stamp;
}

std::string date_part(const std::string& letters, const Timestamp& stamp) {
  static const StringMap kPatterns{
      {"YYYY", "%E4Y"}, {"YY", "%y"},  {"MMMM", "%B"}, {"MMM", "%b"},   {"MM", "%m"},
      {"M", "%-m"},     {"DD", "%d"},  {"D", "%-d"},   {"EEEE", "%A"},  {"EEE", "%a"},
      {"hh", "%H"},     {"h", "%-H"},  {"HH", "%I"},   {"H", "%-I"},    {"AA", "%p"},
      {"aa", "%P"},     {"mm", "%M"},  {"m", "%-M"},   {"ss", "%S"},    {"s", "%-S"},
      {"Z", "%Ez"},     {"ZZZ", "%z"}, {"ZZZZ", "%z"}, {"ZZZZZ", "%Ez"}};
  if (stamp.utc() && letters == "Z") return "Z";
  if (stamp.utc() && letters == "ZZZ") return "UTC";
  const std::string* pattern = lookup(kPatterns, letters);
  if (pattern == nullptr) throw BadValue("invalid date format verb " + quote(letters));
  return stamp.as(*pattern);
}

Value format_date(Arguments args) {
  static const RE2 kLiteral(R"(([^a-zA-Z']+)|'()'|'((?:[^']|'')+)')");
  const Timestamp stamp = read_timestamp(args[1].string());
  const std::string pattern = args[0].string();
  std::string result;
  for (re2::StringPiece rest(pattern); !rest.empty();) {
    std::string plain;
    std::string quoted;
    if (RE2::Consume(&rest, kLiteral, &plain, nullptr, &quoted)) {
      result += plain.empty() && quoted.empty() ? "'" : plain + replace_all(quoted, "''", "'");
      continue;
    }
    const std::string_view ahead(rest.data(), rest.size());
    const std::string letters(ahead.substr(0, ahead.find_first_not_of(ahead[0])));
    result += date_part(letters, stamp);
    rest.remove_prefix(letters.size());
  }
  return result;
}

Value time_add(Arguments args) {
  Timestamp stamp = read_timestamp(args[0].string());
  const std::optional<Duration> duration = parse_duration(args[1].string());
  if (!duration) throw BadValue(quote(args[1].string()) + " is not a duration");
  stamp.instant += std::chrono::floor<cctz::seconds>(*duration);
  return stamp.as("%E4Y-%m-%dT%H:%M:%S") + date_part("Z", stamp);
}

}  // namespace

void add_time_functions(Functions& functions) {
  functions.insert({{"formatdate", {2, 2, format_date, 50}}, {"timeadd", {2, 2, time_add, 50}}});
}

}  // namespace drover::hcl
