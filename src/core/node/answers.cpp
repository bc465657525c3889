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

// Credentials are each task's own, and so are not in this index.
void Runner::index_queries(const Alloc& alloc) {
  const Uuid id = alloc.assignment.id;
  std::set<model::Query> queries;
  for (const Task& task : alloc.tasks) {
    for (const Rendering& rendering : task.renderings) {
      if (!task.dead())
        std::ranges::remove_copy_if(rendering.queries, std::inserter(queries, queries.end()),
                                    &model::Query::is_credential);
    }
  }
  for (const model::Query& query : queries) readers_[query].insert(id);
  std::vector<model::Query> unread;
  if (const auto before = queries_.extract(id)) {
    for (const model::Query& query : before.mapped()) {
      if (queries.contains(query) || readers_.at(query).erase(id) == 0 ||
          !readers_.at(query).empty())
        continue;
      readers_.erase(query);
      unread.push_back(query);
    }
  }
  if (!queries.empty()) queries_[id] = std::move(queries);
  if (unread.empty()) return;
  Answers kept = *answers_;  // No secret stays longer than a task needs it.
  for (const model::Query& query : unread) kept.entries.erase(query);
  publish(std::move(kept));
}

std::vector<model::Query> Runner::watched_files() const {
  std::vector<model::Query> files;
  for (const auto& [query, readers] : readers_) {
    if (!query.is_for_server()) files.push_back(query);
  }
  return files;
}

void Runner::publish(Answers answers) {
  answers_ = std::make_shared<const Answers>(std::move(answers));
  output_.effects.emplace_back(Publish{answers_});
}

void Runner::learn(const std::vector<std::shared_ptr<const model::Answer>>& news, Now now) {
  if (news.empty()) return;
  Answers next = *answers_;
  next.edition = ++last_edition_;
  std::set<Uuid> concerned;
  for (const std::shared_ptr<const model::Answer>& answer : news) {
    const Answers::Entry* known = lookup(next.entries, answer->query);
    const std::set<Uuid>* readers = lookup(readers_, answer->query);
    if (readers == nullptr || (known != nullptr && *known->answer == *answer)) continue;
    next.entries[answer->query] = {answer, next.edition};
    concerned.insert(readers->begin(), readers->end());
  }
  if (!concerned.empty()) publish(std::move(next));
  for (const Uuid id : concerned) step(id, now, [](Lifecycle&) {});
}

}  // namespace drover::node
