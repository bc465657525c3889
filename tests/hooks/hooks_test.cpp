#include <gmock/gmock.h>

#include "core/hooks/drains.h"
#include "programs/cloud/aws/replies.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using hooks::Drain;
using hooks::Notice;
using ::testing::HasSubstr;

Now at_eight() {
  return {.steady = Instant{} + 9h, .wall = *parse_instant("2027-01-15T08:00:00Z")};
}

JsonObject hook_fields() {
  return {{"LifecycleTransition", hooks::kTerminating},
          {"EC2InstanceId", "i-1"},
          {"AutoScalingGroupName", "web \"blue\""},
          {"LifecycleHookName", "hook"},
          {"LifecycleActionToken", "token"}};
}

Result<std::optional<Notice>> read_json(const Json& message) {
  return hooks::read_message(to_text(message), at_eight());
}

TEST(Messages, ReadAlikeInEveryEnvelope) {
  JsonObject direct = hook_fields();
  direct["Time"] = "2027-01-15T07:59:00.000Z";
  direct["RequestId"] = "r";
  const Json event{{"detail-type", "EC2 Instance-terminate Lifecycle Action"},
                   {"time", "2027-01-15T07:59:00Z"},
                   {"id", "r"},
                   {"detail", hook_fields()}};
  const Notice expected{
      Notice::Kind::kHook, "i-1", at_eight().steady - 1min, "web \"blue\"", "hook", "token", "r"};
  for (const Json& message : {Json(direct), event}) {
    EXPECT_EQ(read_json(message).value(), expected);
    EXPECT_EQ(read_json({{"Type", "Notification"}, {"Message", to_text(message)}}).value(),
              expected);
    EXPECT_EQ(hooks::read_message("\xEF\xBB\xBF" + to_text(message) + "\r\n", at_eight()).value(),
              expected);
  }
}

TEST(Messages, FromTheFutureCountFromNow) {
  JsonObject message = hook_fields();
  message["Time"] = "2031-01-01T00:00:00Z";
  EXPECT_EQ(read_json(message).value()->time, at_eight().steady);
}

TEST(Messages, ThatCannotBeActedOnSayWhy) {
  const auto changed = [](std::string_view key, const Json& value) {
    JsonObject message = hook_fields();
    message[key] = value;
    return error_of(read_json(message));
  };
  EXPECT_THAT(changed("EC2InstanceId", 7), HasSubstr("no EC2InstanceId"));
  EXPECT_THAT(changed("LifecycleHookName", "a\nb"), HasSubstr("LifecycleHookName cannot be"));
  EXPECT_THAT(changed("LifecycleTransition", "autoscaling:EC2_INSTANCE_LAUNCHING"),
              HasSubstr("LAUNCHING\" is not supported"));
  EXPECT_THAT(error_of(read_json(JsonArray{})), HasSubstr("it is no hook"));
  EXPECT_THAT(
      error_of(read_json({{"detail-type", "EC2 Spot Instance Interruption Warning"},
                          {"time", "2027-01-15T07:00:00Z"},
                          {"detail", {{"instance-id", "i"}, {"instance-action", "stop"}}}})),
      HasSubstr("too long ago"));
}

TEST(AHandlersDrain, IsNeverLooserThanTheOneInForce) {
  const Instant now = at_eight().steady;
  const Drain strict{now + 1min, true, false};
  EXPECT_EQ(drain_for({.empty_by = now + 48h}, strict, now), strict);
  EXPECT_EQ(drain_for({.forces = true, .max_grace = 15min}, strict, now), strict);
  EXPECT_EQ(drain_for({.empty_by = now + 20s}, strict, now), (Drain{now + 20s, true, false}));
}

TEST(AHandlersDrain, CountsItsGraceFromTheFirstForce) {
  const Instant now = at_eight().steady;
  const hooks::NodeRequest forcing{.forces = true, .max_grace = 20s, .empty_by = now + 48h};
  const Drain first = drain_for(forcing, std::nullopt, now);
  EXPECT_EQ(first, (Drain{now + 20s, true, true}));
  EXPECT_EQ(drain_for(forcing, first, now + 10s), first);
}

Error::Code code_of(int status, const std::string& body) {
  return cloud::aws::read_xml_reply("Beat", {status, {}, body}).error().code;
}

std::string aws_error(std::string_view code, std::string_view message = "") {
  return fmt::format(
      "<ErrorResponse><Error><Code>{}</Code><Message>{}</Message></Error></ErrorResponse>", code,
      message);
}

TEST(AwsReplies, SayThatAHookIsOverOnlyInAwsOwnWords) {
  using enum Error::Code;
  EXPECT_EQ(code_of(400, aws_error("ValidationError", "No active Lifecycle Action found with")),
            kNotFound);
  EXPECT_EQ(code_of(400, aws_error("ValidationError", "Group not found")), kInvalid);
  EXPECT_EQ(code_of(400, aws_error("Throttling")), kUnavailable);
  EXPECT_EQ(code_of(500, aws_error("ResourceContention")), kUnavailable);
  EXPECT_EQ(code_of(403, aws_error("InvalidClientTokenId")), kForbidden);
  EXPECT_EQ(code_of(404, "<html>not found</html>"), kUnavailable);
  EXPECT_EQ(code_of(200, "<html>sign in</html>"), kUnavailable);
  EXPECT_EQ(code_of(200, "<BeatResponse><BeatResult>"), kUnavailable);
}

TEST(AwsReplies, KeepKeysOutOfErrors) {
  const std::string echo =
      aws_error("SignatureDoesNotMatch", "No match.\n\nx-amz-security-token:SECRET");
  EXPECT_EQ(error_of(cloud::aws::read_xml_reply("Beat", {403, {}, echo})),
            "Beat: SignatureDoesNotMatch: No match.");
  EXPECT_EQ(
      error_of(cloud::aws::read_json_reply("Keys", {200, {}, R"({"SecretAccessKey": "SECRET)"})),
      "Keys: the reply is broken, or not AWS's");
}

TEST(AwsReplies, KeepListsOfOneAndEscapedText) {
  const net::Response response{200,
                               {},
                               "<?xml version=\"1.0\"?>\r\n<ListResponse>\r\n <ListResult><Items>"
                               "<member><Name>a &amp; b</Name></member></Items><Next/></ListResult>"
                               "</ListResponse>"};
  EXPECT_EQ(to_text(cloud::aws::read_xml_reply("List", response).value()),
            R"({"Items":[{"Name":"a & b"}],"Next":""})");
}

}  // namespace
}  // namespace drover::testing
