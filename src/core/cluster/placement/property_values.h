#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace drover::cluster {

class Sites;

// Each node's value of the properties that spreads ask about. It is only a cache, so that a pass
// compares numbers, and need not make a text for every node.
class PropertyValues {
 public:
  struct Column {
    std::vector<std::size_t> by_row;                       // 0 where the node lacks the property.
    std::unordered_map<std::string, std::size_t> numbers;  // From 1, in no useful order.
    // The column is valid for the nodes that have not changed since this edition.
    std::uint64_t edition = 0;
  };

  // The result holds until a node changes.
  std::shared_ptr<const Column> of(const std::string& target, const Sites& sites);

 private:
  std::map<std::string, std::shared_ptr<Column>> columns_;
  std::size_t bytes_ = 0;
};

}  // namespace drover::cluster
