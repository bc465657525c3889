#include "programs/drover/job_sets.h"

#include <algorithm>
#include <thread>

#include "programs/cli/output.h"

namespace drover::cli {

std::string SetHandle::path(std::string_view rest) const {
  return "jobset/" + net::percent_encode(name) + std::string(rest);
}

Result<types::JobSet> SetHandle::await(const std::function<bool(const types::JobSet&)>& done) {
  constexpr Duration kPause = 100ms;  // A large set changes all the time, and costs much to show.
  StringMap query{{"uid", uid}, {"wait", "1s"}};
  for (bool was_away = false;; std::this_thread::sleep_for(kPause)) {
    auto set = session.get<types::JobSet>(path(), query);
    if (set ? done(*set) : set.error().code != Error::Code::kUnavailable) return set;
    if (!std::exchange(was_away, !set) && !set)
      complain("Waiting for the server to return: {}\n", set.error().message);
    query["index"] = set ? session.last_index() : "";
  }
}

Result<SetHandle> find_set(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string prefix = invocation.argument(0);
  if (prefix.empty()) return invalid("the job set's name must not be empty");
  const auto all = TRY(session.get<std::vector<types::JobSet>>("jobsets", {{"prefix", prefix}}));
  std::vector<const types::SetMetadata*> found;
  found.reserve(all.size());
  for (const types::JobSet& set : all) found.push_back(&set.metadata);
  const auto is_exact = [&](const types::SetMetadata* each) { return each->name == prefix; };
  if (std::ranges::any_of(found, is_exact)) std::erase_if(found, std::not_fn(is_exact));
  if (found.empty()) return not_found("No job set has the name or prefix {}", quote(prefix));
  std::string candidates;
  for (const types::SetMetadata* each : found)
    candidates += fmt::format("\n  {}  {}", each->name, each->namespace_);
  if (found.size() > 1)
    return invalid("Prefix {} matched multiple job sets:{}", quote(prefix), candidates);
  session.use_namespace(found[0]->namespace_);
  return SetHandle{std::move(session), found[0]->name, found[0]->uid};
}

bool is_over(const types::JobSet& set) {
  const types::SetStatus& status = set.status;
  return (!status.terminalState.empty() || status.state == "deleted") &&
         or_empty(status.activeMembers) == 0;
}

}  // namespace drover::cli
