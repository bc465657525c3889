#include "model/reason.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/check.h"

namespace drover::model {

std::string shell_word(const std::string& text) {
  const bool is_plain = std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("-_./:@=", std::string(1, static_cast<char>(c)));
  });
  return is_plain && !text.empty() ? text : "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string_view name_of(Reason::Code code) {
  using enum Reason::Code;
  switch (code) {
    case kNoCapacity: return "no-capacity";
    case kConstraint: return "constraint";
    case kStopping: return "stopping";
    case kBackOff: return "back-off";
    case kDependency: return "dependency";
    case kFailed: return "failed";
    case kUnreachable: return "unreachable";
    case kIneligible: return "ineligible";
    case kStarting: return "starting";
    case kScheduling: return "scheduling";
    case kTaint: return "taint";
    case kZoneHeld: return "zone-held";
    case kRateLimited: return "rate-limited";
    case kTolerating: return "tolerating";
    case kBudget: return "budget";
    case kUnhealthy: return "unhealthy";
    case kDraining: return "draining";
    case kAwaitsEnd: return "staying";
    case kScheduled: return "scheduled";
    case kOverlap: return "overlap";
    case kPromotion: return "promotion";
    case kPaused: return "paused";
    case kTemplate: return "template";
    case kTtl: return "ttl";
    case kSuspended: return "suspended";
    case kGang: return "gang";
    case kRestored: return "restored";
    case kTerminating: return "terminating";
    case kUpgrade: return "upgrade";
    case kNetwork: return "network";
    case kVault: return "vault";
  }
  UNREACHABLE();
}

std::string remedy(std::string_view command, const Strings& arguments,
                   std::string_view namespace_name) {
  std::string text = fmt::format("drover {}", command);
  if (namespace_name != "default") text += fmt::format(" -namespace={}", namespace_name);
  if (std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with('-'); }))
    text += " --";
  for (const std::string& word : arguments) text += " " + shell_word(word);
  return text;
}

}  // namespace drover::model
