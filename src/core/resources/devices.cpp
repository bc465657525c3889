// Devices. No node offers any, so a group that asks for one is never placed.
#include "core/resources/resource.h"

namespace drover::resources {
namespace {

class Devices final : public Resource {
 public:
  [[nodiscard]] std::string missing(const model::Group& group,
                                    const FeasibilityClass&) const override {
    for (const model::Task& task : group.tasks) {
      if (!task.resources.devices.empty())
        return "missing devices: " + task.resources.devices[0].name;
    }
    return "";
  }
};

}  // namespace

const Resource& devices() {
  static const Devices kDevices;
  return kDevices;
}

}  // namespace drover::resources
