// Judges what becomes of sticky disks.
#include "programs/sim/witness/witness.h"

namespace drover::sim {

// Whether the donor's tasks have written to a sticky disk, and no later allocation of its slot has
// started.
bool Witness::holds_wanted_disk(const model::Alloc& donor) {
  constexpr int kMostSuccessors = 16;
  const model::Job& spec = archive_.spec(donor.version);
  const NodeHistory& host = node(agent_of(donor.node).name());
  const auto* job = archive_.find<cluster::JobRecord>(donor.slot.job);
  if (!spec.find_group(donor.slot.group)->ephemeral_disk.sticky || !alloc(donor.id).first_start ||
      alloc(donor.id).was_canary || host.wiped || host.purge_asked || job == nullptr ||
      job->purged || (spec.is_batch() && !alloc(donor.id).finished.empty()))
    return false;
  const cluster::NodeRecord* record = archive_.node(donor.node);
  if (record == nullptr || record->purged) return false;
  const bool was_duplicate =
      donor.stop() != nullptr && donor.stop()->cause == model::Cause::kDuplicate;
  int successors = 0;
  for (const auto& [id, other] : allocs_) {
    if (other.stored == nullptr || id == donor.id || other.stored->slot != donor.slot ||
        (other.stored->serial < donor.serial && !was_duplicate))
      continue;
    if (other.first_start || other.stored->has_started() || ++successors > kMostSuccessors)
      return false;
  }
  return true;
}

void Witness::files_deleted(const NodeAgent& agent, Uuid id) {
  const model::Alloc* stored = archive_.alloc(id);
  require(restore_ || stored == nullptr || !holds_wanted_disk(*stored), Guarantee::kKeepsData,
          "{} deletes the sticky disk of {} before a successor has it", agent.name(),
          id.short_text());
}

void Witness::judge_heir(const model::Alloc& placed) {
  const model::Alloc* donor = archive_.alloc(placed.previous);
  require(donor == nullptr || !donor->wanted() || donor->yields != model::Yield::kToUpdate ||
              !archive_.spec(placed.version).find_group(placed.slot.group)->ephemeral_disk.sticky,
          Guarantee::kKeepsData, "an update starts {} beside the sticky disk that it needs",
          label(placed));
}

// Collecting a record can lose data, because a node deletes the files of an allocation whose record
// has gone.
void Witness::judge_collection(const model::Alloc& collected) {
  const bool has_lost_its_slot =
      std::ranges::any_of(archive_.versions_since(collected.version), [&](const auto& version) {
        const model::Group* group = version->spec.find_group(collected.slot.group);
        return group == nullptr || group->count <= collected.slot.index;
      });
  require(has_lost_its_slot || !holds_wanted_disk(collected), Guarantee::kKeepsData,
          "{} is collected with its sticky disk before a successor has it", label(collected));
}

}  // namespace drover::sim
