#pragma once

#include "core/node/environment.h"
#include "core/node/template_host.h"

namespace drover::node {

// Templates with `env = true` add to `environment`. One that cannot be rendered now keeps its last
// rendering, if it has one.

// Call this again with newer answers until the result's `is_ready` is set.
Result<Rendered> render_for_start(const StartRun& order, const Answers& answers,
                                  TemplateHost& files, Environment& environment);
Rendered render_again(const Render& order, TemplateHost& files, Environment& environment);

// The names that the task's services refer to, if a template with `env = true` may set them.
std::set<std::string> names_in_services(const model::Task& task);

}  // namespace drover::node
