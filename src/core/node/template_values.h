// Services and variables, in the shapes that they have in a template on Nomad.
#pragma once

#include "lang/gotemplate/value.h"
#include "model/catalog.h"

namespace drover::node {

// What `nomadService` and `service` give for an instance.
gotemplate::Value nomad_service_value(const model::Listing& listing);
gotemplate::Value consul_service_value(const model::Listing& listing);
// An item of `nomadServices` or `services`.
gotemplate::Value service_name_value(const std::string& name, Strings tags);
// What `nomadVar` gives, and an item of `nomadVarList`.
gotemplate::Value items_value(const model::Variable& variable);
gotemplate::Value metadata_value(const model::Variable& variable);

}  // namespace drover::node
