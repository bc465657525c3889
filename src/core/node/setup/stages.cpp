#include "core/node/setup/stages.h"

#include <ranges>

#include "base/check.h"
#include "core/node/layout.h"

namespace drover::node {

std::span<const StageTraits> all_stages() {
  using enum SetupStage;
  using enum StageTraits::Making;
  using enum StageTraits::Undoing;
  static constexpr std::array kAll{
      StageTraits{kFolder, "Making the allocation's folder", kAtEachStart, kAtDeletion},
      StageTraits{kDisk, "Taking over the disk of its predecessor", kOnce, kAtDeletion,
                  [](const SetupSubject& subject) { return !subject.assignment.donors.empty(); }},
      StageTraits{
          kNetwork, "Making the allocation's network", kAtEachBoot, kAtEnd,
          [](const SetupSubject& subject) { return subject.group.network().has_namespace(); },
          model::Reason::Code::kNetwork},
      StageTraits{kTaskFolder, "Making the task's folder", kAtEachStart, kAtDeletion},
      StageTraits{kSecrets, "Making the task's secrets folder", kAtEachStart, kAtEnd},
  };
  static_assert(std::ranges::is_sorted(kAll, {}, &StageTraits::stage));
  static_assert(kAll.size() == enumerators_of(SetupStage{}).size(), "a stage has no traits");
  return kAll;
}

const StageTraits& traits_of(SetupStage stage) {
  const auto found = std::ranges::find(all_stages(), stage, &StageTraits::stage);
  CHECK(found != all_stages().end());
  return *found;
}

const StageTraits* Setup::awaited(const SetupSubject& subject, bool has_run) const {
  for (const StageTraits& traits : all_stages()) {
    if (!traits.is_awaited() || !traits.applies(subject) ||
        (has_run && traits.making == StageTraits::Making::kOnce))
      continue;
    const auto known = std::ranges::find(recorded, traits.stage, &RecordedStage::stage);
    if (known == recorded.end() || !known->is_made) return &traits;
  }
  return nullptr;
}

std::vector<SetupStage> Setup::record(const SetupSubject& subject, std::optional<SetupStage> last) {
  std::vector<SetupStage> stages;
  for (const StageTraits& traits : all_stages()) {
    if (last && traits.stage > *last) break;
    if (!traits.applies(subject) || (traits.is_awaited() && traits.stage != last)) continue;
    stages.push_back(traits.stage);
    const auto place = std::ranges::lower_bound(recorded, traits.stage, {}, &RecordedStage::stage);
    if (place == recorded.end() || place->stage != traits.stage)
      recorded.insert(place, {traits.stage});
  }
  return stages;
}

void Setup::note_made(SetupStage stage) {
  const auto known = std::ranges::find(recorded, stage, &RecordedStage::stage);
  CHECK(known != recorded.end());
  known->is_made = true;
}

void Setup::note_reboot() {
  for (RecordedStage& each : recorded)
    each.is_made = each.is_made && traits_of(each.stage).making != StageTraits::Making::kAtEachBoot;
}

std::vector<SetupStage> Setup::to_undo(StageTraits::Undoing by) const {
  std::vector<SetupStage> stages;
  for (const RecordedStage& each : std::views::reverse(recorded)) {
    if (traits_of(each.stage).undoing <= by) stages.push_back(each.stage);
  }
  return stages;
}

std::vector<SetupStage> all_stages_to_undo() {
  std::vector<SetupStage> stages;
  for (const StageTraits& traits : std::views::reverse(all_stages()))
    stages.push_back(traits.stage);
  return stages;
}

}  // namespace drover::node
