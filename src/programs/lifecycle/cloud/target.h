#pragma once

#include "core/hooks/news.h"
#include "programs/lifecycle/cloud/census.h"

namespace drover::cloud {

// A cluster to drain. Its methods block, and may run on several threads at once. silence: whatever
// is not a whole and well-formed answer is an error.
class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  // An instance may have several nodes, as when its agent has lost its data folder.
  Result<hooks::NodeStatus> request(const std::string& instance, const hooks::NodeRequest& request,
                                    Instant asked_at);
  Status remove(const std::string& instance, Instant asked_at);
  // The messages that handlers of this queue have left on nodes.
  Result<Strings> marks();

  virtual Status announce(const hooks::News&) { return {}; }

 protected:
  struct Node {
    std::string id;  // The node's identifier in the cluster's API.
    std::string instance;
    std::string mark;
  };

  virtual Result<std::vector<Node>> list_nodes() = 0;
  virtual Result<hooks::NodeStatus> apply_to_node(const std::string& id,
                                                  const hooks::NodeRequest& request) = 0;
  // Does nothing unless the node is down.
  virtual Status remove_node(const std::string& id) = 0;

 private:
  Result<Census<std::string>::Listing> nodes_by_instance();
  Result<hooks::NodeStatus> visit_all(const Strings& ids, const hooks::NodeRequest& request);

  Census<std::string> census_{[this] { return nodes_by_instance(); }};
};

}  // namespace drover::cloud
