// How credentials reach a task: as files, as variables, and as `${secret.NAME.KEY}`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/node/environment.h"
#include "core/node/template_host.h"

namespace drover::node {

// A token or a `secret` block. Like a template, each has a Rendering, after those of the templates.
struct Delivery {
  std::optional<model::Query> token{};
  const model::SecretBlock* block = nullptr;
  std::string variable{};  // Empty if it is not put in the environment.
  std::string path{};      // Empty if it is not written.
  std::string_view change_mode = "noop";
  std::string_view change_signal{};
  std::string news{};  // What an event says of a change.
};

std::vector<Delivery> deliveries_of(const model::Task& task);
std::size_t count_renderings(const model::Task& task);

// Whether its tokens and its socket are for one user of the node alone. A container's user is not
// known outside it, so there the private folder above is the guard.
bool has_own_user(const model::Task& task);

// What the task's environment gets from those that have been answered.
Environment::Credentials credentials_in(const StartRun& order, const Answers& answers);
// The tokens and `secret` blocks that its environment needs, and that have not come.
std::vector<model::Query> awaited_by_environment(const StartRun& order, const Answers& answers);

// Call this again with newer answers until the result's `is_ready` is set.
Result<Rendered> deliver_for_start(const StartRun& order, const Answers& answers,
                                   TemplateHost& files);
void deliver_again(const Render& order, TemplateHost& files, Rendered& news);

}  // namespace drover::node
