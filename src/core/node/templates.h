#pragma once

#include "core/node/environment.h"

namespace drover::node {

// Where one task's templates come from and go.
class TemplateFiles {
 public:
  virtual ~TemplateFiles() = default;

  [[nodiscard]] virtual Result<std::string> source(const model::Template& item) const = 0;
  // The template's last rendering; empty if the file is gone. The text itself is needed only with
  // `env = true`.
  [[nodiscard]] virtual std::optional<std::string> last(const model::Template& item) const = 0;
  [[nodiscard]] virtual bool holds(const model::Template& item, std::string_view text) const = 0;
  virtual Status write(const model::Template& item, std::string_view text) = 0;
};

// Templates with `env = true` add to `environment`. One that cannot be rendered now keeps its last
// rendering, if it has one.

// Call this again with newer answers until the result's `is_ready` is set.
Result<Rendered> render_for_start(const StartRun& order, const Answers& answers,
                                  TemplateFiles& files, Environment& environment);
Rendered render_again(const Render& order, TemplateFiles& files, Environment& environment);

}  // namespace drover::node
