// Routes for nodes, as a server knows them.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "agent/api/views/views.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

Status list_nodes(Call& call) {
  return list_nodes_where(call, [](const model::Node&) { return true; });
}

Status read_node(Call& call) {
  return about_record(call, Topic::kNodes, &State::node, "node",
                      [](JsonWriter& out, const NodeRecord& record) -> Status {
                        if (record.purged) return not_found("node not found");
                        write_json(out, node_view(record));
                        return {};
                      });
}

Status list_node_allocs(Call& call) {
  const Uuid id = TRY(call.subject_id());
  return call.query(Topic::kAllocs, [&call, id](JsonWriter& out) -> Status {
    const AllocTest keep = TRY(has_asked_status(call));
    Refs<Alloc> allocs = call.state().allocs_on(id);
    std::erase_if(allocs, [&](const Ref<Alloc>& alloc) {
      return !keep(*alloc) ||
             !call.may("read-job", call.state().job(alloc->slot.job)->key.namespace_);
    });
    return write_some(call, out, allocs, [&](JsonWriter& to, const Alloc& alloc) {
      write_json(to, alloc_view(call.state(), alloc, true));
    });
  });
}

Status set_eligibility(Call& call) {
  const std::string wanted = text_at(TRY(call.body()), "Eligibility");
  if (wanted != "eligible" && wanted != "ineligible")
    return invalid("invalid scheduling eligibility {}: use eligible or ineligible", quote(wanted));
  TRY(cluster::set_eligibility(call.cluster(), TRY(call.subject_id()), wanted == "eligible",
                               os::wall_time()));
  return acknowledge_node_change(call);
}

Status purge_node(Call& call) {
  TRY(call.server().host().purge_node(TRY(call.subject_id())));
  return acknowledge_node_change(call);
}

void write_stub(JsonWriter& out, const NodeRecord& record, bool with_system) {
  if (with_system) {
    const std::string system(record.node.property("attr.os.name").value_or(""));
    write_json(out, types::NodeStubWithSystem{node_stub_view(record), {{"os.name", system}}});
  } else {
    write_json(out, node_stub_view(record));
  }
}

}  // namespace

Status acknowledge_node_change(Call& call) {
  const Index index = call.state().counters().index;
  call.reply_durably(json_text(types::NodeReceipt{.NodeModifyIndex = index, .Index = index}));
  return {};
}

Status list_nodes_where(Call& call, std::function<bool(const model::Node&)> keep) {
  const std::string order = call.parameter("sort", "id");
  if (order != "id" && order != "name")
    return invalid("sort must be id or name, not {}", quote(order));
  const bool with_system = TRY(call.flag("os"));
  return call.query(Topic::kNodes, [&call, is_by_name = order == "name", with_system,
                                    keep = std::move(keep)](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<NodeRecord>& record :
         nodes_with_prefix(call.state(), call.parameter("prefix"))) {
      if (!keep(record->node)) continue;
      entries.push_back(
          {(is_by_name ? net::percent_encode(record->node.name) + "!" : "") +
               record->node.id.text(),
           [record, with_system](JsonWriter& to) { write_stub(to, *record, with_system); },
           [record](JsonWriter& to) { write_json(to, node_view(*record)); }});
    }
    return write_page(call, std::move(entries), out);
  });
}

Routes node_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/nodes", list_nodes, of_nodes("read")},
          {kRead, "/v1/node/*", read_node, of_nodes("read").or_else(is_about_itself)},
          {kRead, "/v1/node/*/allocations", list_node_allocs, of_nodes("read")},
          {kWrite, "/v1/node/*/eligibility", set_eligibility, of_nodes("write")},
          {kWrite, "/v1/node/*/purge", purge_node, of_nodes("write")}};
}

}  // namespace drover::api
