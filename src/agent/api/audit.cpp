// What the audit log says of a request.

#include "agent/api/routes/routes.h"
#include "base/digest.h"

namespace drover::api {
namespace {

void write_who(JsonWriter& out, const Call& call, const cluster::Ref<cluster::Token>& shown) {
  const Sender& sender = call.sender();
  if (shown != nullptr) {
    out.field("accessor_id", shown->accessor).field("name", shown->name);
  } else if (const std::optional<model::Workload>& task = call.credential().workload) {
    out.field("name", "workload")
        .field("namespace", task->namespace_)
        .field("job", task->job)
        .field("task", task->task)
        .field("alloc_id", call.credential().alloc);
  } else if (!call.is_nodes_own()) {
    const bool is_anonymous = secret_in(call.request()).empty() || !call.agent().has_acls();
    out.field("name", is_anonymous ? "anonymous" : "unknown token");
  }
  if (sender.node) out.field(call.is_nodes_own() ? "node_id" : "via_node_id", sender.node);
  out.field("address", sender.kind == Sender::Kind::kUser
                           ? sender.address
                           : call.header(kUsersAddressHeader).substr(0, 64));
}

}  // namespace

void Call::audit(std::optional<int> status, const std::function<void(const Status&)>& then) {
  if (agent_.audit == nullptr || sender_.kind == Sender::Kind::kLeader ||
      std::exchange(is_audited_, true) ||
      (sender_.kind == Sender::Kind::kAgent && header(kVettingHeader) == kVettingAgain &&
       status != 403)) {
    then({});
    return;
  }
  // Look the token up again: the request may have been refused before authentication, or because
  // the token has expired.
  cluster::Ref<cluster::Token> shown = token();
  if (shown == nullptr && agent_.server != nullptr && server().readable())
    shown = state().token_with_digest(digest("SHA256", secret_in(request_)));
  const bool is_stranger = shown == nullptr && status >= 400;
  if (is_stranger && !agent_.audit->has_room_for_stranger()) {
    then({});
    return;
  }
  agent_.audit->add(status == 403 ? "denial" : "change", [&](JsonWriter& out) {
    out.object("who", [&] { write_who(out, *this, shown); });
    out.field("method", request_.method)
        .field("target", request_.target.substr(0, is_stranger ? 256 : std::string::npos));
    if (!objects_.empty()) out.field("objects", objects_);
    if (status) out.field("status", *status);
  });
  agent_.audit->when_on_disk(then);
}

}  // namespace drover::api
