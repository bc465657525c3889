#include "model/catalog.h"

#include "base/digest.h"

namespace drover::model {

std::string rank_in_choice(std::string_view key, const std::string& instance_id) {
  return digest("SHA256", instance_id + std::string(key));
}

std::size_t Instance::size() const {
  constexpr std::size_t kOverhead = sizeof(std::string);
  std::size_t total = sizeof(Instance) + id.size() + name.size() + address.size();
  for (const Strings* list : {&tags, &canary_tags}) {
    for (const std::string& tag : *list) total += kOverhead + tag.size();
  }
  for (const StringMap* map : {&meta, &canary_meta, &tagged_addresses}) {
    for (const auto& [key, value] : *map) total += (2 * kOverhead) + key.size() + value.size();
  }
  return total;
}

}  // namespace drover::model
