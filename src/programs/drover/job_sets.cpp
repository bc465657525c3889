#include "programs/drover/job_sets.h"

#include <algorithm>
#include <thread>

#include "programs/cli/output.h"

namespace drover::cli {

std::string SetHandle::path(std::string_view rest) const {
  return "jobset/" + net::percent_encode(name) + std::string(rest);
}

Result<Json> SetHandle::await(const std::function<bool(const Json&)>& done) {
  constexpr Duration kPause = 100ms;  // A large set changes all the time, and costs much to show.
  StringMap query{{"uid", uid}, {"wait", "1s"}};
  for (bool was_away = false;; std::this_thread::sleep_for(kPause)) {
    Result<Json> set = session.get(path(), query);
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
  const Json all = TRY(session.get("jobsets", {{"prefix", prefix}}));
  std::vector<const Json*> found;
  for (const Json& set : items_of(all)) found.push_back(&at(set, "metadata"));
  const auto is_exact = [&](const Json* each) { return text_at(*each, "name") == prefix; };
  if (std::ranges::any_of(found, is_exact)) std::erase_if(found, std::not_fn(is_exact));
  if (found.empty()) return not_found("No job set has the name or prefix {}", quote(prefix));
  std::string candidates;
  for (const Json* each : found)
    candidates += fmt::format("\n  {}  {}", text_at(*each, "name"), text_at(*each, "namespace"));
  if (found.size() > 1)
    return invalid("Prefix {} matched multiple job sets:{}", quote(prefix), candidates);
  session.use_namespace_of(*found[0]);
  return SetHandle{std::move(session), text_at(*found[0], "name"), text_at(*found[0], "uid")};
}

bool is_over(const Json& set) {
  const Json& status = at(set, "status");
  return (!text_at(status, "terminalState").empty() || text_at(status, "state") == "deleted") &&
         integer_at(status, "activeMembers") == 0;
}

}  // namespace drover::cli
