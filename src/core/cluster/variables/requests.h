// Requests about variables.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Notes which key the state is sealed with.
void add_variables(Cluster& cluster);
// `file` is the cipher of the key file.
Result<model::Variable> unseal(const State& state, const SealedVariable& sealed,
                               const Cipher& file);
// Moves the variable to the active key, unless it cannot be opened.
void reseal(Cluster& cluster, SealedVariable variable);

// Identifies a key without revealing anything about it.
std::string fingerprint_of(const Cipher& cipher);

// Null if there is none.
Ref<SealedVariable> any_variable(const State& state);

// Deletes the variables that this key does not open, and returns how many. The key becomes the
// state's.
std::size_t discard_sealed_variables(State& state, const Cipher& cipher, Instant now);

// The record that storing the variable would give. With no items, it keeps those that it has.
Result<SealedVariable> sealed_with(const Cluster& cluster, const model::Variable& variable,
                                   std::string_view nonce);

// Each gives false, and changes nothing, if the variable is locked, or unless `check_index` is its
// modify index, or 0 if there is none. Requires: `nonce` is as a Cipher needs it.
Result<bool> put_variable(Cluster& cluster, const model::Variable& variable,
                          std::optional<Index> check_index, std::string_view nonce, Instant now);
bool delete_variable(Cluster& cluster, const std::string& namespace_name, const std::string& path,
                     std::optional<Index> check_index, Instant now);

}  // namespace drover::cluster
