// What a request that changes something is answered with.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(IndexReceipt,
  (std::uint64_t, Index));

JSON_TYPE(EvalReceipt,
  (std::string, EvalID),
  (std::uint64_t, Index));

JSON_TYPE(JobReceipt,
  (std::string, EvalID),
  (std::uint64_t, EvalCreateIndex),
  (std::uint64_t, JobModifyIndex),
  (std::string, Warnings),
  (std::uint64_t, Index));

JSON_TYPE(LaunchReceipt,
  (std::string, DispatchedJobID),
  (std::uint64_t, JobCreateIndex),
  (std::string, EvalID),
  (std::uint64_t, EvalCreateIndex),
  (std::uint64_t, Index));

JSON_TYPE(DeploymentReceipt,
  (std::string, EvalID),
  (std::uint64_t, EvalCreateIndex),
  (std::uint64_t, DeploymentModifyIndex),
  (std::uint64_t, Index),
  (std::optional<std::uint64_t>, RevertedJobVersion));

JSON_TYPE(NodeReceipt,
  (std::optional<Strings>, EvalIDs),
  (std::uint64_t, NodeModifyIndex),
  (std::uint64_t, Index));

JSON_TYPE(RebalanceReceipt,
  (std::uint64_t, Moves),
  (std::uint64_t, Index));

JSON_TYPE(SettingsReceipt,
  (bool, Updated),
  (std::uint64_t, Index));

JSON_TYPE(SetReceipt,
  (std::string, UID),
  (std::uint64_t, Index));

}  // namespace drover::api::types
