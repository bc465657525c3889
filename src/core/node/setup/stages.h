// What is made on the machine for an allocation, besides its processes.
#pragma once

#include <span>

#include "model/orders.h"

namespace drover::node {

// They are made in this order, and undone in reverse. Each is stored in the allocation's record
// before it is made, and making or undoing it twice does no harm.
enum class SetupStage : std::uint8_t { kFolder, kDisk, kTaskFolder, kSecrets };

struct StageTraits {
  enum class Making : std::uint8_t {
    kAtEachStart,  // It is quick, so each start makes its task's part, which also mends it after a
                   // reboot.
    kOnce,         // It may take long. The tasks wait for it, and a stop calls it off.
  };
  enum class Undoing : std::uint8_t { kAtEnd, kAtDeletion };

  SetupStage stage;
  std::string_view doing;  // For `why`.
  Making making;
  Undoing undoing;
  bool (*applies)(const model::Assignment& assignment) = [](const model::Assignment&) {
    return true;
  };
};

// The registry, in order. Each shell says how it makes and undoes them.
std::span<const StageTraits> all_stages();
const StageTraits& traits_of(SetupStage stage);

struct RecordedStage {
  SetupStage stage = SetupStage::kFolder;
  bool is_made = false;  // Only one that is made once is ever known to be.
};

// How an allocation's stages stand.
struct Setup {
  // These are stored, in order.
  std::vector<RecordedStage> recorded;
  // These are not, so a stage that a crash cuts short is asked for again.
  bool is_under_way = false;
  bool is_called_off = false;
  std::string progress{};

  // The first stage that tasks must wait for; null if there is none.
  [[nodiscard]] const StageTraits* awaited(const model::Assignment& assignment) const;
  // Records those that each start makes, and returns them. With `last`, it stops at that one, and
  // takes it too.
  std::vector<SetupStage> record(const model::Assignment& assignment,
                                 std::optional<SetupStage> last = {});
  void note_made(SetupStage stage);
  // Those that are to have been undone by then, last first.
  [[nodiscard]] std::vector<SetupStage> to_undo(StageTraits::Undoing by) const;
};

// For an allocation whose record is lost: all stages, last first.
std::vector<SetupStage> all_stages_to_undo();

}  // namespace drover::node
