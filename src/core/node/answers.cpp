// What templates ask of a server, and what comes of its answers.

#include <algorithm>

#include "core/node/runner.h"

namespace drover::node {

void Runner::rendered(Uuid id, const Rendered& news, Now now) {
  if (find(id) == nullptr) return;
  step(id, now, [&](Lifecycle& life) { life.take_renderings(news); });
  admit_newcomers(now);
}

void Runner::script_ended(RunId id, const CheckResult& result, bool is_vital, Now now) {
  if (knows(id))
    step(id.alloc, now, [&](Lifecycle& life) { life.note_script(id.run, result, is_vital); });
}

void Runner::index_queries(const Alloc& alloc) {
  std::set<model::Query> queries;
  for (const Task& task : alloc.tasks) {
    for (const Rendering& rendering : task.renderings) {
      if (!task.dead()) queries.insert(rendering.queries.begin(), rendering.queries.end());
    }
  }
  const auto before = queries_.extract(alloc.assignment.id);
  const bool has_dropped = before && !std::ranges::includes(queries, before.mapped());
  if (!queries.empty()) queries_[alloc.assignment.id] = std::move(queries);
  if (!has_dropped) return;
  Answers kept = *answers_;  // No secret stays longer than a task needs it.
  std::erase_if(kept.entries, [&](const auto& entry) { return readers_of(entry.first).empty(); });
  publish(std::move(kept));
}

std::vector<Uuid> Runner::readers_of(const model::Query& query) const {
  std::vector<Uuid> readers;
  for (const auto& [id, queries] : queries_) {
    if (queries.contains(query)) readers.push_back(id);
  }
  return readers;
}

std::vector<model::Query> Runner::watched_files() const {
  std::vector<model::Query> files;
  for (const auto& [id, queries] : queries_)
    std::ranges::remove_copy_if(queries, std::back_inserter(files), &model::Query::is_for_server);
  return files;
}

void Runner::publish(Answers answers) {
  answers_ = std::make_shared<const Answers>(std::move(answers));
  output_.effects.emplace_back(Publish{answers_});
}

void Runner::learn(const std::vector<std::shared_ptr<const model::Answer>>& news, Now now) {
  if (news.empty()) return;
  Answers next = *answers_;
  ++next.edition;
  std::set<Uuid> concerned;
  for (const std::shared_ptr<const model::Answer>& answer : news) {
    const Answers::Entry* known = lookup(next.entries, answer->query);
    const std::vector<Uuid> readers = readers_of(answer->query);
    if (readers.empty() || (known != nullptr && *known->answer == *answer)) continue;
    next.entries[answer->query] = {answer, next.edition};
    concerned.insert(readers.begin(), readers.end());
  }
  if (!concerned.empty()) publish(std::move(next));
  for (const Uuid id : concerned) step(id, now, [](Lifecycle&) {});
}

}  // namespace drover::node
