// Routes for allocations, evaluations and nodes.

#include "api/listing.h"
#include "api/routes.h"
#include "api/views/views.h"
#include "cluster/jobs/status.h"
#include "os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

Status about_table(Call& call, Table table, Call::Render render) {
  return call.query([&call, table] { return call.state().last_change(table); }, std::move(render));
}

template <class T>
Status about_record(Call& call, Table table, Ref<T> (State::*find)(Uuid) const,
                    std::string_view kind, auto write) {
  const Uuid id = TRY(call.subject_id());
  return call.query(
      [&call, table, find, id] {
        const Ref<T> record = (call.state().*find)(id);
        return record == nullptr ? call.state().last_change(table) : record->stamps.modify_index;
      },
      [&call, find, id, kind, write](JsonWriter& out) -> Status {
        const Ref<T> record = (call.state().*find)(id);
        if (record == nullptr) return not_found("{} not found", kind);
        write(out, *record);
        return {};
      });
}

// Oldest first, unless a prefix is given: then by id.
template <class T>
void add_entry(const Call& call, const Ref<T>& record, std::vector<Entry>& entries,
               std::function<void(JsonWriter&)> write) {
  const std::string wanted = call.namespace_name();
  if (wanted != "*" && wanted != call.state().job(record->job)->key.namespace_) return;
  entries.push_back({call.parameter("prefix").empty() ? record->stamps.create_index : 0,
                     record->id.text(), std::move(write)});
}

Status list_allocs(Call& call) {
  const StubOptions options{TRY(call.flag("task_states", true)), TRY(call.flag("resources"))};
  return about_table(call, Table::kAllocs, [&call, options](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<Alloc>& alloc : allocs_with_prefix(call.state(), call.parameter("prefix"))) {
      add_entry(call, alloc, entries, [&, alloc](JsonWriter& to) {
        write_alloc_stub(to, call.state(), *alloc, options);
      });
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_alloc(Call& call) {
  return about_record(
      call, Table::kAllocs, &State::alloc, "alloc",
      [&call](JsonWriter& out, const Alloc& alloc) { write_alloc(out, call.state(), alloc); });
}

Status stop_alloc(Call& call) {
  const auto receipt = TRY(
      call.cluster().stop_alloc(TRY(call.subject_id()), TRY(urgency_of(call)), os::wall_time()));
  call.reply_durably(json_object([&](JsonWriter& out) {
    out.field("EvalID", receipt.eval).field("Index", call.state().counters().index);
  }));
  return {};
}

Status list_evals(Call& call) {
  return about_table(call, Table::kEvals, [&call](JsonWriter& out) {
    const std::string job = call.parameter("job");
    const std::string status = call.parameter("status");
    std::vector<Entry> entries;
    for (const Ref<Eval>& eval : evals_with_prefix(call.state(), call.parameter("prefix"))) {
      if (!job.empty() && job != call.state().job(eval->job)->key.id) continue;
      if (!status.empty() && status != name_of(eval->status)) continue;
      add_entry(call, eval, entries,
                [&, eval](JsonWriter& to) { write_eval(to, call.state(), *eval); });
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_eval(Call& call) {
  return about_record(
      call, Table::kEvals, &State::eval, "eval",
      [&call](JsonWriter& out, const Eval& eval) { write_eval(out, call.state(), eval); });
}

Status list_eval_allocs(Call& call) {
  const Uuid id = TRY(call.subject_id());
  return about_table(call, Table::kAllocs, [&call, id](JsonWriter& out) {
    const Ref<Eval> eval = call.state().eval(id);
    out.array(eval == nullptr ? Refs<Alloc>{} : call.state().allocs_of(eval->job),
              [&](const Ref<Alloc>& alloc) {
                if (alloc->eval == id) write_alloc_stub(out, call.state(), *alloc);
              });
    return Status();
  });
}

Status list_nodes(Call& call) {
  return about_table(call, Table::kNodes, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<NodeRecord>& record :
         nodes_with_prefix(call.state(), call.parameter("prefix"))) {
      entries.push_back(
          {0, record->node.id.text(),
           [&, record](JsonWriter& to) { write_node(to, call.cluster(), *record, false); },
           [&, record](JsonWriter& to) { write_node(to, call.cluster(), *record, true); }});
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_node(Call& call) {
  return about_record(call, Table::kNodes, &State::node, "node",
                      [&call](JsonWriter& out, const NodeRecord& record) {
                        write_node(out, call.cluster(), record, true);
                      });
}

Status list_node_allocs(Call& call) {
  const Uuid id = TRY(call.subject_id());
  return about_table(call, Table::kAllocs, [&call, id](JsonWriter& out) {
    out.array(call.state().allocs_on(id),
              [&](const Ref<Alloc>& alloc) { write_alloc(out, call.state(), *alloc); });
    return Status();
  });
}

}  // namespace

Routes record_routes() {
  using enum Verb;
  return {{kRead, "/v1/allocations", list_allocs},
          {kRead, "/v1/allocation/*", read_alloc},
          {kWrite, "/v1/allocation/*/stop", stop_alloc},
          {kRead, "/v1/evaluations", list_evals},
          {kRead, "/v1/evaluation/*", read_eval},
          {kRead, "/v1/evaluation/*/allocations", list_eval_allocs},
          {kRead, "/v1/nodes", list_nodes},
          {kRead, "/v1/node/*", read_node},
          {kRead, "/v1/node/*/allocations", list_node_allocs}};
}

}  // namespace drover::api
