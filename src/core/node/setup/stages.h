// What is made on the machine for an allocation, besides its processes.
#pragma once

#include <span>

#include "model/orders.h"

namespace drover::node {

// They are made in this order, and undone in reverse. Each is stored in the allocation's record
// before it is made, and making or undoing it twice does no harm.
enum class SetupStage : std::uint8_t { kFolder, kDisk, kNetwork, kTaskFolder, kSecrets };

// The allocation whose stages are meant.
struct SetupSubject {
  const model::Assignment& assignment;
  const model::Group& group;
};

struct StageTraits {
  enum class Making : std::uint8_t {
    // The stage is quick, so each start makes its task's part, which also repairs it after a
    // reboot.
    kAtEachStart,
    kOnce,        // The stage may be slow. Tasks wait for it, and a stop cancels it.
    kAtEachBoot,  // Like kOnce, but a reboot undoes it, so it is then made again.
  };
  enum class Undoing : std::uint8_t { kAtEnd, kAtDeletion };

  SetupStage stage;
  std::string_view doing;  // What `why` says while the stage is being made.
  Making making;
  Undoing undoing;
  bool (*applies)(const SetupSubject& subject) = [](const SetupSubject&) { return true; };
  model::Reason::Code code = model::Reason::Code::kStarting;

  [[nodiscard]] bool is_awaited() const { return making != Making::kAtEachStart; }
};

// The registry, in order. Each shell says how it makes and undoes them.
std::span<const StageTraits> all_stages();
const StageTraits& traits_of(SetupStage stage);

struct RecordedStage {
  SetupStage stage = SetupStage::kFolder;
  bool is_made = false;  // Only ever set for a stage that tasks wait for.
};

// How an allocation's stages stand.
struct Setup {
  // These are stored, in order.
  std::vector<RecordedStage> recorded;
  // The remaining members are not stored, so a stage that a crash interrupts is requested again.
  bool is_under_way = false;
  bool is_called_off = false;
  std::string progress{};

  // The first stage that tasks must wait for; null if there is none. Once a task has run, a kOnce
  // stage is over, whatever later orders say.
  [[nodiscard]] const StageTraits* awaited(const SetupSubject& subject, bool has_run) const;
  // Records and returns the stages that each start makes. With `last`, the list ends at that stage
  // and includes it.
  std::vector<SetupStage> record(const SetupSubject& subject, std::optional<SetupStage> last = {});
  void note_made(SetupStage stage);
  void note_reboot();
  // The stages that must have been undone by the point `by`, last first.
  [[nodiscard]] std::vector<SetupStage> to_undo(StageTraits::Undoing by) const;
};

// For an allocation whose record is lost: all stages, last first.
std::vector<SetupStage> all_stages_to_undo();

}  // namespace drover::node
