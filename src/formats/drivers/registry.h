// The registry of drivers, as job files and the cores know them. agent/drivers/ runs them.
#pragma once

#include <functional>

#include "formats/drivers/traits.h"

namespace drover::formats {

// In the order of their names.
const std::vector<DriverTraits>& all_drivers();
// Null for a name that is not in the registry.
const DriverTraits* find_driver(std::string_view name);
// A driver that is not in the registry gets the default traits, and no node offers it.
const DriverTraits& traits_of(const model::Task& task);

// Checks the task's `config` and mounts against its driver. `place` is the task's.
void check_for_driver(const model::Task& task, const model::Group& group,
                      const model::Place& place);

// The task's `config`, shaped as shape_free_form() says, with `fill_in` applied to each text in it.
// Its driver's struct can then read it. Requires: the driver is in the registry.
Result<Json> shape_driver_config(const model::Task& task, const model::Group& group,
                                 const std::function<std::string(std::string_view)>& fill_in);

Addressing addressing_of(const model::Task& task, const model::Group& group);

}  // namespace drover::formats
