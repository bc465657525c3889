#include "programs/lifecycle/cloud/drover_target.h"

#include "agent/api/types/allocs.h"
#include "agent/api/types/nodes.h"
#include "agent/api/types/reasons.h"
#include "base/json.h"
#include "core/hooks/drains.h"
#include "io/net/blocking_http.h"
#include "io/os/files.h"
#include "programs/cloud/http.h"

namespace drover::cloud {
namespace {

namespace types = api::types;

// Keys of a drain's meta.
constexpr std::string_view kMark = "lifecycle.notice";
constexpr std::string_view kQueue = "lifecycle.queue";

std::string drain_meta(const types::NodeStub& node, std::string_view key) {
  const std::string* value = lookup(or_empty(node.LastDrain).Meta, key);
  return value == nullptr ? "" : *value;
}

std::optional<hooks::Drain> drain_of(const types::Node& node) {
  const auto& strategy = node.DrainStrategy;
  if (!strategy) return std::nullopt;
  std::optional<Instant> empty_by = or_empty(strategy->ForceDeadline).instant();
  if (empty_by) *empty_by += now().steady - now().wall;
  return hooks::Drain{empty_by, strategy->Force, strategy->IgnoreSystemJobs};
}

Result<Tls> read_files(const net::Tls::Settings& settings) {
  // A missing file must never read as a missing node.
  const auto in = [](const std::string& file) -> Result<std::string> {
    const Result<std::string> text = file.empty() ? "" : os::read_file(file);
    return text ? text : unavailable("{}", text.error().message);
  };
  return Tls{TRY(in(settings.ca_file)), TRY(in(settings.cert_file)), TRY(in(settings.key_file)),
             settings.server_name, settings.trusts_anyone};
}

class DroverTarget final : public Target {
 public:
  DroverTarget(DroverAccess access, std::string queue)
      : access_(std::move(access)), queue_(std::move(queue)) {}

 private:
  Result<Json> call(std::string method, const std::string& path, const Json& body = nullptr,
                    std::string* next_page = nullptr) const {
    std::size_t turn = turn_;
    const std::string_view address = trim(access_.addresses[turn % access_.addresses.size()], "/");
    HttpRequest request{.method = method,
                        .url = fmt::format("{}/v1/{}", address, path),
                        .body = to_text(body),
                        .tls = TRY(read_files(access_.tls))};
    if (!access_.token.empty()) request.headers["X-Nomad-Token"] = access_.token;
    Result<net::Response> answer = send(request);
    if (!answer || answer->status == 503) turn_.compare_exchange_strong(turn, turn + 1);
    net::Response response = TRY(std::move(answer));
    Result<Json> json = parse_json(response.body);
    if (response.status != 200 || !json || !json->is_structured())
      return fail(response.status == 404 ? Error::Code::kNotFound : Error::Code::kUnavailable,
                  "{} /v1/{}: {}", method, split(path, "?")[0], summary_of(response));
    if (next_page != nullptr) *next_page = response.headers["x-nomad-nexttoken"];
    return json;
  }

  // Each item must have text under `key`.
  Result<Json> list(const std::string& path, std::string_view key,
                    std::string* next_page = nullptr) const {
    Json items = TRY(call("GET", path, nullptr, next_page));
    if (items.is_array() && std::ranges::all_of(items_of(items), [&](const Json& item) {
          return at(item, key).is_string();
        }))
      return items;
    return unavailable("GET /v1/{}: the reply is not Drover's list", split(path, "?")[0]);
  }

  [[nodiscard]] Result<types::Node> read_node(const std::string& id) const {
    Json node = TRY(call("GET", "node/" + id));
    if (text_at(node, "ID") == id && at(node, "Drain").is_bool())
      return from_json<types::Node>(node);
    return unavailable("GET /v1/node/{}: the reply is not that node", id);
  }

  Result<std::vector<Node>> list_nodes() override {
    std::vector<Node> nodes;
    std::string page;
    do {
      const std::string query = net::form_of({{"per_page", "500"}, {"next_token", page}});
      const Json items = TRY(list("nodes?" + query, "InstanceID", &page));
      for (const auto& item : from_json<std::vector<types::NodeStub>>(items)) {
        nodes.push_back({net::percent_encode(item.ID), item.InstanceID,
                         drain_meta(item, kQueue) == queue_ ? drain_meta(item, kMark) : ""});
      }
    } while (!page.empty());
    return nodes;
  }

  Result<hooks::NodeStatus> apply_to_node(const std::string& id,
                                          const hooks::NodeRequest& request) override {
    const types::Node node = TRY(read_node(id));
    if (request.reopens != hooks::NodeRequest::Reopens::kNo) TRY(reopen(id, node, request.reopens));
    // Cordon first, so that no work can be placed on the node after it is counted.
    if (request.cordons && node.SchedulingEligibility != "ineligible")
      TRY(call("PUT", "node/" + id + "/eligibility", JsonObject{{"Eligibility", "ineligible"}}));
    hooks::NodeStatus seen{node.Name, node.Status == "down"};
    if (!request.drains) return seen;

    const Json allocs = TRY(list("node/" + id + "/allocations", "ClientStatus"));
    for (const auto& alloc : from_json<std::vector<types::Allocation>>(allocs)) {
      if (has_ended(alloc)) continue;
      ++(alloc.Job.is_system() ? seen.system_work : seen.work);
    }
    const std::optional<hooks::Drain> current = drain_of(node);
    const bool has_work = seen.work > 0 || (seen.system_work > 0 && !request.spares_system_jobs);
    const bool is_marked = is_ours(node) && (request.mark.empty() || has_mark(node));
    if (has_work || !is_marked) {
      const hooks::Drain wanted = hooks::drain_for(request, current, now().steady);
      if (wanted != current || !is_marked) TRY(set_drain(id, wanted, request.mark, node));
    }
    // With nothing left to stop, a drain may still wait for a disk to be copied.
    if (current && seen.work + seen.system_work == 0) seen.work = 1;
    if (current && seen.work > 0) seen.obstacle = TRY(obstacle_on(id));
    return seen;
  }

  [[nodiscard]] bool is_ours(const types::Node& node) const {
    return drain_meta(node, kQueue) == queue_;
  }

  [[nodiscard]] bool has_mark(const types::Node& node) const {
    return is_ours(node) && !drain_meta(node, kMark).empty();
  }

  // The mark is cleared in the request that ends the cordon.
  [[nodiscard]] Status reopen(const std::string& id, const types::Node& node,
                              hooks::NodeRequest::Reopens when) const {
    if (node.SchedulingEligibility != "ineligible" ||
        (when != hooks::NodeRequest::Reopens::kYes && !has_mark(node)))
      return {};
    TRY(call(
        "PUT", "node/" + id + "/drain",
        JsonObject{
            {"DrainSpec", nullptr}, {"MarkEligible", true}, {"Meta", JsonObject{{kMark, ""}}}}));
    return {};
  }

  [[nodiscard]] Status set_drain(const std::string& id, const hooks::Drain& drain,
                                 const std::string& mark, const types::Node& node) const {
    const Duration deadline =
        drain.empty_by ? std::max<Duration>(*drain.empty_by - now().steady, 1s) : 0s;
    const JsonObject meta{
        {"message", "AWS is taking away " + node.InstanceID}, {kQueue, queue_}, {kMark, mark}};
    const JsonObject spec{{"Deadline", deadline.count()},
                          {"Force", drain.forces},
                          {"IgnoreSystemJobs", drain.spares_system_jobs}};
    TRY(call("PUT", "node/" + id + "/drain", JsonObject{{"DrainSpec", spec}, {"Meta", meta}}));
    return {};
  }

  [[nodiscard]] Result<std::string> obstacle_on(const std::string& id) const {
    const auto why = from_json<types::Why>(TRY(call("GET", "why/" + id)));
    for (const types::Reason& reason : why.Reasons) {
      const std::string& code = reason.Code;
      if (code != "draining" && code != "stopping" && code != "taint") return reason.Message;
    }
    return "";
  }

  Status remove_node(const std::string& id) override {
    if (TRY(read_node(id)).Status != "down") return unavailable("the node is up again");
    TRY(call("PUT", "node/" + id + "/purge", JsonObject{}));
    return {};
  }

  DroverAccess access_;
  mutable std::atomic<std::size_t> turn_ = 0;
  std::string queue_;
};

}  // namespace

Result<std::unique_ptr<Target>> open_drover(DroverAccess access, std::string queue) {
  for (const std::string& address : access.addresses) TRY(net::parse_server(address));
  if (!access.tls.ca_folder.empty())
    return invalid("--ca-path is not supported here: use --ca-cert");
  TRY(read_files(access.tls));
  return std::make_unique<DroverTarget>(std::move(access), std::move(queue));
}

}  // namespace drover::cloud
