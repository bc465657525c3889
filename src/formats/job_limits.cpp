#include "formats/job_limits.h"

#include "formats/job_defaults.h"
#include "formats/job_schema.h"
#include "model/validate.h"

namespace drover::formats {

namespace {

constexpr std::size_t kMostBlocksInList = model::kMaxGroups;
constexpr std::size_t kMostBlocks = 50'000;
// The size limit of a string that nested blocks inherit. The real limits are lower, and are checked
// later.
constexpr std::size_t kLongestInherited = 1024;

bool is_inherited(std::string_view key) {
  static const Strings kKeys{"ID", "Name", "OnUpdate", "HealthCheck", "DelayFunction", "Mode"};
  return std::ranges::count(kKeys, key) > 0;
}

class BlockCounter {
 public:
  bool count(const Json& block, const Field& field, const model::Place& place) {
    if (++blocks_ > kMostBlocks)
      return refuse(place, fmt::format("a job has a limit of {} blocks", kMostBlocks));
    return std::ranges::all_of(field.fields, [&](const Field& child) {
      return count_in(at(block, child.key), child, place);
    });
  }

 private:
  static bool refuse(const model::Place& place, std::string message) {
    place.report(std::move(message));
    return false;
  }

  bool count_in(const Json& value, const Field& field, const model::Place& place) {
    if (value.is_string() && value.get_string().size() > kLongestInherited &&
        is_inherited(field.key))
      return refuse(place, fmt::format("its {} exceeds the limit of {} bytes", field.name,
                                       model::kMaxNameLength));
    if (field.shape == Shape::kBlock && value.is_object())
      return count(value, field, place.at(field.name));
    if (field.shape == Shape::kBlockMap && value.is_object())
      return std::ranges::all_of(value.get_object(), [&](const auto& each) {
        return count(each.value(), field, place.at(field.name));
      });
    if (field.shape != Shape::kBlockList) return true;
    const std::span<const Json> items = items_of(value);
    if (items.size() > kMostBlocksInList) return refuse(place, limit_of(field));
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!count(items[i], field, place.at(step_for(field, items[i], i)))) return false;
    }
    return true;
  }

  static std::string limit_of(const Field& list) {
    if (list.key == "TaskGroups")
      return fmt::format("a job has a limit of {} groups", model::kMaxGroups);
    if (list.key == "Tasks")
      return fmt::format("a group has a limit of {} tasks", model::kMaxTasks);
    if (list.key.ends_with("Ports"))
      return fmt::format("a group has a limit of {} ports", model::kMaxPorts);
    return fmt::format("its {} blocks exceed the limit of {}", list.name, kMostBlocksInList);
  }

  std::size_t blocks_ = 0;
};

}  // namespace

bool fits_limits(const Json& job, const model::Place& place) {
  return BlockCounter().count(job, job_block(), place);
}

}  // namespace drover::formats
