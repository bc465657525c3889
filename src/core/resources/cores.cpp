// Whole cores, which a task has to itself.
#include <algorithm>
#include <set>

#include "core/resources/resource.h"

namespace drover::resources {
namespace {

class Cores final : public Resource {
 public:
  bool ask(const model::Group& group, model::Allotment& request) const override {
    request.cores.assign(model::cores_of(group), kUnchosen);
    return !request.cores.empty();
  }

  // A whole core costs its node's clock speed.
  [[nodiscard]] model::Capacity cost(const model::Allotment& request,
                                     const model::Node& node) const override {
    return {.cpu = std::ssize(request.cores) * node.mhz_per_core};
  }

  Status choose(const model::Node& node, std::span<const Holding> held, model::Allotment& request,
                Random&) const override {
    std::set<int> idle(node.cores.begin(), node.cores.end());
    std::set<int> being_vacated;
    for (const Holding& holding : held) {
      for (const int core : holding.allotment->cores) {
        if (idle.erase(core) > 0) being_vacated.insert(core);
        if (holding.stays) being_vacated.erase(core);
      }
    }
    std::vector<int> chosen(idle.begin(), idle.end());
    chosen.insert(chosen.end(), being_vacated.begin(), being_vacated.end());
    if (chosen.size() < request.cores.size()) return invalid("cores");
    chosen.resize(request.cores.size());
    request.cores = std::move(chosen);
    return {};
  }

  [[nodiscard]] std::int64_t supply(const model::Node& node) const override {
    return std::ssize(node.cores);
  }

  [[nodiscard]] std::int64_t amount(const model::Allotment& allotment,
                                    const model::Node&) const override {
    return std::ssize(allotment.cores);
  }

  [[nodiscard]] std::string conflict(const model::Allotment& newcomer,
                                     const model::Allotment& held) const override {
    const auto core = std::ranges::find_first_of(newcomer.cores, held.cores);
    return core == newcomer.cores.end() ? "" : fmt::format("core {}", *core);
  }

 private:
  static constexpr int kUnchosen = -1;
};

}  // namespace

const Resource& cores() {
  static const Cores kCores;
  return kCores;
}

}  // namespace drover::resources
