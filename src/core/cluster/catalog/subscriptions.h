#pragma once

#include <functional>
#include <map>
#include <set>

#include "model/catalog.h"

namespace drover::cluster {

// What each connected node's templates read, and which answers it is owed. Nothing here is stored:
// a node says it all again when it connects.
class Subscriptions {
 public:
  using Queries = std::set<model::Query>;

  // Replaces what the allocation read before.
  void set(Uuid node, Uuid alloc, Queries queries, bool lacks_answers);
  void forget(Uuid node);
  void note_change(const model::Query& query);  // Whoever its reader is.
  void note_changes(model::Query::Kind kind,
                    const std::function<bool(const model::Query&)>& has_changed);

  [[nodiscard]] bool is_empty() const { return by_node_.empty(); }
  [[nodiscard]] bool owes_answers() const { return !owed_.empty(); }
  // Takes the queries that need an answer, each with the nodes to send it to.
  [[nodiscard]] std::map<model::Query, std::set<Uuid>> take_owed();

 private:
  void count(Uuid node, const Queries& queries, int sign);

  std::map<Uuid, std::map<Uuid, Queries>> by_node_;  // By node, then by allocation.
  // By query, the number of readers on each node.
  std::map<model::Query, std::map<Uuid, int>> readers_;
  std::map<model::Query, std::set<Uuid>> owed_;
};

}  // namespace drover::cluster
