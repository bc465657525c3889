#pragma once

#include <optional>
#include <string>

#include "base/interfaces.h"
#include "base/result.h"
#include "model/job.h"

namespace drover::node {

// Where one task's templates come from and go, and what they can see of the machine.
class TemplateHost {
 public:
  struct File {
    std::string path;  // From the allocation's folder.
    std::string text;
  };

  virtual ~TemplateHost() = default;

  [[nodiscard]] virtual Result<std::string> source(const model::Template& item) const = 0;
  // The template's last rendering; empty if the file is gone. The text itself is needed only with
  // `env = true`.
  [[nodiscard]] virtual std::optional<std::string> last(const model::Template& item) const = 0;
  [[nodiscard]] virtual bool holds(const model::Template& item, std::string_view text) const = 0;
  virtual Status write(const model::Template& item, std::string_view text) = 0;

  // `path` is as the task would write it.
  [[nodiscard]] virtual Result<File> read(const std::string& path) const = 0;
  [[nodiscard]] virtual bool denies(std::string_view /*function*/) const { return false; }
  [[nodiscard]] virtual Instant wall_time() const = 0;
  [[nodiscard]] virtual InterfaceAddresses interfaces() const = 0;
};

}  // namespace drover::node
