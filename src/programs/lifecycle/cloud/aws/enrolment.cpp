#include "programs/lifecycle/cloud/aws/enrolment.h"

#include "programs/lifecycle/cloud/aws/auto_scaling.h"
#include "programs/lifecycle/cloud/aws/queue.h"

namespace drover::cloud::aws {
namespace {

constexpr std::string_view kPrincipal = "autoscaling.amazonaws.com";
constexpr std::string_view kPolicy = "AutoScalingNotificationAccessRole";

class Enroller {
 public:
  Enroller(Account& account, const Enrolment& wanted, const std::function<void(std::string)>& say)
      : account_(account), scaling_(account), wanted_(wanted), say_(say) {}

  Status run() {
    std::map<std::string, std::optional<Hook>> existing;
    for (const std::string& group : wanted_.groups) existing[group] = TRY(hook_of(group));
    Hook hook{
        .name = wanted_.hook, .role = TRY(ensure_role()), .terms = {wanted_.heartbeat_timeout}};
    TRY(ensure_policy(hook.role.empty()));
    hook.target = TRY(ensure_queue());
    for (const auto& [group, old] : existing) TRY(ensure_hook(group, old, hook));
    return {};
  }

 private:
  // Prints what will be done, and returns whether to do it.
  [[nodiscard]] bool plans(bool is_needed, std::string_view verb, const std::string& what) const {
    say_(is_needed ? fmt::format("{} {} {}", wanted_.is_dry_run ? "Would" : "Will", verb, what)
                   : "Already there: " + what);
    return is_needed && !wanted_.is_dry_run;
  }

  Result<std::optional<Hook>> hook_of(const std::string& group) {
    const Result<Hooks> hooks = scaling_.hooks_of(group, 0s);
    if (!hooks)
      return fail(hooks.error().code, "group {}: {}", quote(group), hooks.error().message);
    const auto found = std::ranges::find(*hooks, wanted_.hook, &Hook::name);
    if (found == hooks->end()) return std::nullopt;
    if (found->notifies(wanted_.queue) || wanted_.overwrites) return *found;
    return invalid("the hook {} of group {} notifies {}. Give --overwrite to take it over",
                   quote(wanted_.hook), quote(group),
                   found->target.empty() ? "no queue" : found->target);
  }

  // The next two functions return an ARN, which is empty if a dry run has not created the resource.
  Result<std::string> ensure_role() {
    std::optional<Json> reply =
        TRY(if_there(account_.query(kIam, "GetRole", {{"RoleName", wanted_.role}})));
    if (reply && !contains(text_at(at(*reply, "Role"), "AssumeRolePolicyDocument"), kPrincipal))
      return invalid("the role {} exists, and does not trust {}", quote(wanted_.role), kPrincipal);
    if (plans(!reply, "create", "the role " + quote(wanted_.role))) {
      const JsonObject statement{{"Effect", "Allow"},
                                 {"Principal", JsonObject{{"Service", kPrincipal}}},
                                 {"Action", "sts:AssumeRole"}};
      const JsonObject trust{{"Version", "2012-10-17"}, {"Statement", JsonArray(1, statement)}};
      reply = TRY(account_.query(
          kIam, "CreateRole",
          {{"RoleName", wanted_.role}, {"AssumeRolePolicyDocument", to_text(trust)}}));
    }
    return text_at(at(reply.value_or(nullptr), "Role"), "Arn");
  }

  Result<std::string> ensure_queue() {
    std::optional<std::string> url = TRY(if_there(find_queue(account_, wanted_.queue)));
    if (plans(!url, "create", "the queue " + quote(wanted_.queue)))
      url = text_at(TRY(account_.sqs("CreateQueue", {{"QueueName", wanted_.queue}})), "QueueUrl");
    if (!url) return "";
    const Json reply = TRY(account_.sqs(
        "GetQueueAttributes", {{"QueueUrl", *url}, {"AttributeNames", JsonArray(1, "QueueArn")}}));
    return text_at(at(reply, "Attributes"), "QueueArn");
  }

  Status ensure_policy(bool lacks_role) {
    const std::string policy = fmt::format("arn:{}:iam::aws:policy/service-role/{}",
                                           account_.region().partition(), kPolicy);
    bool is_attached = false;
    if (!lacks_role) {
      TRY(account_.query_each(kIam, "ListAttachedRolePolicies", {{"RoleName", wanted_.role}},
                              {"AttachedPolicies", "Marker", "Marker"}, [&](const Json& each) {
                                is_attached |= text_at(each, "PolicyArn") == policy;
                              }));
    }
    if (plans(!is_attached, "attach", fmt::format("the policy {}", kPolicy)))
      TRY(account_.query(kIam, "AttachRolePolicy",
                         {{"RoleName", wanted_.role}, {"PolicyArn", policy}}));
    return {};
  }

  Status ensure_hook(const std::string& group, const std::optional<Hook>& old, const Hook& hook) {
    const bool is_same = old && old->target == hook.target && old->role == hook.role &&
                         old->terms.heartbeat_timeout == hook.terms.heartbeat_timeout;
    if (!plans(!is_same, old ? "update" : "create",
               fmt::format("the hook {} of group {}, which can hold an instance for {}",
                           quote(hook.name), quote(group),
                           format_duration(hook.terms.longest_hold()))))
      return {};
    // Auto Scaling tests the role at once, and IAM takes some seconds to spread a new one.
    for (int tries_left = 15;; --tries_left) {
      Status put = scaling_.put_hook(group, hook);
      if (put || tries_left == 0 ||
          !contains(put.error().message, "Unable to publish test message") || !pause_for(2s))
        return put;
    }
  }

  Account& account_;
  AutoScaling scaling_;
  const Enrolment& wanted_;
  const std::function<void(std::string)>& say_;
};

}  // namespace

Status enroll(Account& account, const Enrolment& wanted,
              const std::function<void(std::string)>& say) {
  return Enroller(account, wanted, say).run();
}

}  // namespace drover::cloud::aws
