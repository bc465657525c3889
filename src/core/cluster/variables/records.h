// The record of a variable, whose items are stored only sealed.
#pragma once
#include "core/cluster/kernel/record.h"

namespace drover::cluster {

struct SealedVariable {
  Serial serial = 0;
  Stamps stamps;
  std::string namespace_;
  std::string path;
  std::string items;
};

inline Links links_of(const SealedVariable&) { return {Topic::kVariables}; }

}  // namespace drover::cluster
