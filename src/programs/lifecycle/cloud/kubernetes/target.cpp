#include "programs/lifecycle/cloud/kubernetes/target.h"

#include "programs/lifecycle/cloud/kubernetes/events.h"
#include "programs/lifecycle/cloud/kubernetes/pods.h"

namespace drover::cloud::kubernetes {
namespace {

// lifecycle-manager's annotations. The first holds a whole SQS message.
constexpr std::string_view kInProgress = "lifecycle-manager.keikoproj.io/in-progress";
constexpr std::string_view kQueue = "lifecycle-manager.keikoproj.io/queue-name";

std::string annotation(const Json& node, std::string_view key) {
  return text_at(at(at(node, "metadata"), "annotations"), key);
}

// The labels that keep a node out of load balancers. With null, a patch removes them.
JsonObject exclusions(const Json& value) {
  return {{"node.kubernetes.io/exclude-from-external-load-balancers", value},
          {"alpha.service-controller.kubernetes.io/exclude-balancer", value}};
}

// Only a status of "Unknown" counts as down. A kubelet that reports "not ready" is alive, and could
// register again.
bool is_down(const Json& node) {
  return std::ranges::any_of(items_at(at(node, "status"), "conditions"), [](const Json& condition) {
    return text_at(condition, "type") == "Ready" && text_at(condition, "status") == "Unknown";
  });
}

class Kubernetes final : public Target {
 public:
  Kubernetes(Access access, std::string queue)
      : api_(std::move(access)), queue_(std::move(queue)) {}

  Status announce(const hooks::News& news) override { return record_events(api_, news); }

 private:
  [[nodiscard]] bool has_our_mark(const Json& node) const {
    return !annotation(node, kInProgress).empty() &&
           (annotation(node, kQueue).empty() || annotation(node, kQueue) == queue_);
  }

  Result<std::vector<Node>> list_nodes() override {
    std::vector<Node> nodes;
    TRY(api_.list("nodes", "NodeList", "", [&](const Json& node) {
      const Json message = has_our_mark(node)
                               ? parse_json(annotation(node, kInProgress)).value_or(nullptr)
                               : nullptr;
      nodes.push_back({text_at(at(node, "metadata"), "name"),
                       split(text_at(at(node, "spec"), "providerID"), "/").back(),
                       text_at(message, "Body")});
    }));
    return nodes;
  }

  [[nodiscard]] JsonObject patch_to_reopen(const Json& node,
                                           hooks::NodeRequest::Reopens when) const {
    if (when != hooks::NodeRequest::Reopens::kYes && !has_our_mark(node)) return {};
    const JsonObject metadata{{"annotations", JsonObject{{kInProgress, ""}, {kQueue, ""}}},
                              {"labels", exclusions(nullptr)}};
    return {{"metadata", metadata}, {"spec", JsonObject{{"unschedulable", nullptr}}}};
  }

  // Empty if the node is as it should be.
  [[nodiscard]] JsonObject patch_for(const Json& node, const hooks::NodeRequest& request) const {
    if (request.reopens != hooks::NodeRequest::Reopens::kNo)
      return patch_to_reopen(node, request.reopens);
    JsonObject metadata;
    if (!request.mark.empty() && annotation(node, kInProgress).empty()) {
      const JsonObject message{{"Body", request.mark}, {"MessageId", ""}, {"ReceiptHandle", ""}};
      metadata["annotations"] = JsonObject{{kInProgress, to_text(message)}, {kQueue, queue_}};
    } else if (request.mark.empty() && has_our_mark(node)) {
      metadata["annotations"] = JsonObject{{kInProgress, ""}, {kQueue, ""}};
    }
    const JsonObject labels = exclusions("true");
    if (request.excludes_from_balancers && std::ranges::any_of(labels, [&](const auto& label) {
          return at(at(at(node, "metadata"), "labels"), label.key()) != label.value();
        }))
      metadata["labels"] = labels;
    JsonObject patch;
    if (!metadata.empty()) patch["metadata"] = metadata;
    if (request.cordons && !flag_at(at(node, "spec"), "unschedulable"))
      patch["spec"] = JsonObject{{"unschedulable", true}};
    return patch;
  }

  Result<hooks::NodeStatus> apply_to_node(const std::string& id,
                                          const hooks::NodeRequest& request) override {
    const std::string path = "nodes/" + net::percent_encode(id);
    const Json node = TRY(api_.call("GET", path, "Node"));
    if (const JsonObject patch = patch_for(node, request); !patch.empty())
      TRY(api_.call("PATCH", path, "Node", patch));
    hooks::NodeStatus seen{id, is_down(node)};
    if (request.drains) TRY(move_pods(api_, request, seen));
    return seen;
  }

  Status remove_node(const std::string& id) override {
    const std::string path = "nodes/" + net::percent_encode(id);
    const Json node = TRY(api_.call("GET", path, "Node"));
    if (!is_down(node)) return unavailable("the node is up again");
    const JsonObject unchanged{
        {"resourceVersion", text_at(at(node, "metadata"), "resourceVersion")}};
    const net::Response response =
        TRY(api_.request("DELETE", path, JsonObject{{"preconditions", unchanged}}));
    if (response.status / 100 != 2) return error_of("DELETE " + path, response);
    return {};
  }

  Api api_;
  std::string queue_;
};

}  // namespace

std::unique_ptr<Target> open_target(Access access, std::string queue) {
  return std::make_unique<Kubernetes>(std::move(access), std::move(queue));
}

}  // namespace drover::cloud::kubernetes
