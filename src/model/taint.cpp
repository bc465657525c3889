#include "model/taint.h"

#include <re2/re2.h>

#include <algorithm>

#include "model/validate.h"

namespace drover::model {
namespace {

bool is_label(std::string_view text) {
  static const RE2 kLabel("[[:alnum:]]([-_.[:alnum:]]{0,61}[[:alnum:]])?");
  return RE2::FullMatch(std::string(text), kLabel);
}

constexpr std::string_view kLabelRule =
    "at most 63 letters, digits, '-', '_' or '.', beginning and ending with a letter or digit";

Status check_key(std::string_view key) {
  static const RE2 kDomain(R"([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)");
  constexpr std::size_t kLongestDomain = 253;
  const Strings parts = split(key, "/");
  if (parts.size() <= 2 && is_label(parts.back()) &&
      (parts.size() == 1 ||
       (parts[0].size() <= kLongestDomain && RE2::FullMatch(parts[0], kDomain))))
    return {};
  return invalid("the key {} must be {}, and may follow a domain and '/'", quote(key), kLabelRule);
}

Status check_value(std::string_view value) {
  return value.empty() || is_label(value)
             ? Status()
             : invalid("the value {} must be {}", quote(value), kLabelRule);
}

Status check_effect(std::string_view effect) {
  if (effect == kNoSchedule || effect == kPreferNoSchedule || effect == kNoExecute) return {};
  return invalid("the effect {} must be NoSchedule, PreferNoSchedule or NoExecute", quote(effect));
}

}  // namespace

bool Taint::is_automatic() const {
  return key == kUnreachable || key == kNotReady || key == kMemoryPressure || key == kDiskPressure;
}

std::string Taint::text() const {
  return fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, effect);
}

bool Toleration::matches(const Taint& taint) const {
  return (effect.empty() || effect == taint.effect) && (key.empty() || key == taint.key) &&
         (operator_ == "Exists" || value == taint.value);
}

std::optional<Instant> tolerated_until(const Taint& taint,
                                       std::span<const Toleration> tolerations) {
  const auto first = std::ranges::find_if(
      tolerations, [&](const Toleration& each) { return each.matches(taint); });
  if (first == tolerations.end()) return taint.time_added;
  return first->duration ? std::optional(taint.time_added + std::max(*first->duration, Duration{}))
                         : std::nullopt;
}

Result<Taint> parse_taint(std::string_view text) {
  const Strings parts = split(text, ":");
  const Strings pair = split(parts[0], "=");
  if (parts.size() != 2 || pair.size() > 2)
    return invalid("write a taint as KEY[=VALUE]:EFFECT, not {}", quote(text));
  Taint taint{pair[0], pair.size() == 2 ? pair[1] : "", parts[1]};
  TRY(check_taint(taint));
  return taint;
}

Status check_taint_key(std::string_view key) {
  TRY(check_key(key));
  if (!Taint{.key = std::string(key)}.is_automatic()) return {};
  return invalid(
      "the taint {} follows the node's condition, and is not set by hand. To release a node's "
      "work, use {}",
      key, kOutOfService);
}

Status check_taint(const Taint& taint) {
  TRY(check_taint_key(taint.key));
  TRY(check_value(taint.value));
  return check_effect(taint.effect);
}

Status check_toleration(const Toleration& toleration) {
  const bool exists = toleration.operator_ == "Exists";
  if (!exists && toleration.operator_ != "Equal")
    return invalid("the operator {} must be Equal or Exists", quote(toleration.operator_));
  if (toleration.key.empty() && !exists)
    return invalid("a toleration with no key needs the operator Exists");
  if (!toleration.key.empty()) TRY(check_key(toleration.key));
  if (exists && !toleration.value.empty()) return invalid("the operator Exists takes no value");
  TRY(check_value(toleration.value));
  if (!toleration.effect.empty()) TRY(check_effect(toleration.effect));
  if (!toleration.duration) return {};
  if (toleration.effect != kNoExecute) return invalid("a duration needs the effect NoExecute");
  if (*toleration.duration < 0s || *toleration.duration > kLongestWait ||
      lacks_unit(*toleration.duration))
    return invalid("the duration must be from 0s to {}, with a unit",
                   format_duration(kLongestWait));
  return {};
}

}  // namespace drover::model
