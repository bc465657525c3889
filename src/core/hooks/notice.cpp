#include "core/hooks/notice.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace drover::hooks {
namespace {

constexpr std::size_t kLongestName = 255;  // AWS's own limit.
// A stopped instance restarts under the same id, so an older notice of its stop is ignored.
constexpr Duration kOldestStop = 5min;

using Reading = Result<std::optional<Notice>>;

Result<std::string> short_text_at(const Json& object, std::string_view key) {
  std::string text = text_at(object, key);
  if (text.size() > kLongestName ||
      std::ranges::any_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; }))
    return invalid("its {} cannot be {}", key, quote(text));
  return text;
}

Result<std::string> name_at(const Json& object, std::string_view key) {
  if (text_at(object, key).empty()) return invalid("it has no {}", key);
  return short_text_at(object, key);
}

Instant time_of(const Json& message, Now now) {
  const Instant sent = parse_instant(text_at(message, "Time")).value_or(now.wall);
  return now.steady - (now.wall - std::min(sent, now.wall));
}

Reading read_hook(const Json& fields, const Json& envelope, Now now) {
  if (const std::string transition = text_at(fields, "LifecycleTransition");
      transition != kTerminating)
    return invalid("the transition {} is not supported", quote(transition));
  const std::string request_key = at(envelope, "RequestId").is_null() ? "id" : "RequestId";
  return Notice{Notice::Kind::kHook,
                TRY(name_at(fields, "EC2InstanceId")),
                time_of(envelope, now),
                TRY(name_at(fields, "AutoScalingGroupName")),
                TRY(name_at(fields, "LifecycleHookName")),
                TRY(short_text_at(fields, "LifecycleActionToken")),
                TRY(short_text_at(envelope, request_key)),
                true,
                text_at(fields, "Destination") == "WarmPool"};
}

Reading read_event(const Json& event, Now now) {
  const Json& detail = at(event, "detail");
  const std::string type = text_at(event, "detail-type");
  if (!at(detail, "LifecycleTransition").is_null()) return read_hook(detail, event, now);
  const bool is_spot = type == "EC2 Spot Instance Interruption Warning";
  if (!is_spot && type != "EC2 Instance Rebalance Recommendation")
    return invalid("the event {} is not supported", quote(type));
  Notice notice{is_spot ? Notice::Kind::kSpot : Notice::Kind::kRebalance,
                TRY(name_at(detail, "instance-id")), time_of(event, now)};
  const std::string action = text_at(detail, "instance-action");
  if ((action == "stop" || action == "hibernate") && now.steady - notice.time > kOldestStop)
    return invalid("the {} of {} is too long ago to act on", action, notice.instance);
  return notice;
}

}  // namespace

Reading read_message(std::string_view body, Now now) {
  Json message = TRY(parse_json(clean_text(body)));
  if (text_at(message, "Type") == "Notification")
    message = TRY(parse_json(clean_text(text_at(message, "Message"))));
  if (text_at(message, "Event") == "autoscaling:TEST_NOTIFICATION") return std::nullopt;
  if (!at(message, "detail-type").is_null()) return read_event(message, now);
  if (!at(message, "LifecycleTransition").is_null()) return read_hook(message, message, now);
  return invalid("it is no hook, spot interruption or rebalance advice");
}

std::string write_message(const Notice& notice) {
  // lifecycle-manager drops a message whose id it already has in hand.
  const std::string id = notice.request_id.empty() ? notice.instance : notice.request_id;
  return to_text(JsonObject{{"LifecycleTransition", kTerminating},
                            {"EC2InstanceId", notice.instance},
                            {"AutoScalingGroupName", notice.group},
                            {"LifecycleHookName", notice.hook},
                            {"LifecycleActionToken", notice.token},
                            {"RequestId", id},
                            {"Destination", notice.returns_to_pool ? "WarmPool" : "EC2"},
                            {"Time", format_instant(notice.time)}});
}

}  // namespace drover::hooks
