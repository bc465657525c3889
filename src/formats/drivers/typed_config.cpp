#include "formats/drivers/typed_config.h"

namespace drover::formats {

Field& key_named(Schema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema, name, &Field::name);
  CHECK(found != schema.end());
  return *found;
}

void check_work_dir(const std::string& directory, const model::Place& place) {
  place.require(directory.empty() || directory.find_first_of("/$") == 0, "work_dir",
                "work_dir must be an absolute path");
}

void check_oom_score(std::int64_t score, const model::Place& place) {
  place.require(score >= 0 && score <= 1000, "oom_score_adj",
                "oom_score_adj must be from 0 to 1000");
}

void check_amount(std::int64_t amount, std::string_view key, const model::Place& place) {
  constexpr std::int64_t kMost = std::int64_t{1} << 40U;
  place.require(amount >= 0 && amount <= kMost, key, "{} must be from 0 to {}", key, kMost);
}

}  // namespace drover::formats
