#pragma once

#include "formats/free_form.h"
#include "model/job.h"

namespace drover::formats {

// Checks the `config` of the drivers that come with Nomad.
void check_driver_config(const model::Task& task, const model::Group& group,
                         const model::Place& place);

// The task's `config`, shaped as shape_free_form() says, with `fill_in` applied to each text in it.
// Requires: check_driver_config() knows the driver.
Result<Json> read_driver_config(const model::Task& task, const model::Group& group,
                                const std::function<std::string(std::string_view)>& fill_in);

// As in "net_admin", from any of the usual spellings.
std::string capability_name(std::string_view written);
// Linux's capabilities, in the order of their numbers.
const Strings& capability_names();
void check_capabilities(const Json& block, std::string_view key, const model::Place& place);

}  // namespace drover::formats
