// The scheduler's configuration.
#pragma once

#include "base/json_type.h"
#include "model/settings.h"

namespace drover::model {

void write_fields(JsonWriter& out, const SchedulerConfig& config);
void read_fields(const Json& json, SchedulerConfig& config);

}  // namespace drover::model

namespace drover::api::types {

JSON_SUBTYPE(SchedulerConfig, model::SchedulerConfig,
  (bool, PauseEvalBroker),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex));

JSON_TYPE(Settings,
  (types::SchedulerConfig, SchedulerConfig));

}  // namespace drover::api::types
