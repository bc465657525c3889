#include "core/cluster/variables/requests.h"

#include "base/reflect.h"
#include "core/cluster/keyring/keys.h"

namespace drover::cluster {
namespace {

// The label binds sealed items to their path, so that they cannot be opened at another.
std::string label_of(const SealedVariable& variable) {
  return variable.namespace_ + "\n" + variable.path;
}

std::optional<std::string> open_items(const State& state, const SealedVariable& sealed,
                                      const Cipher& file) {
  const std::optional<Cipher> cipher = cipher_of(state, sealed.key, file);
  return cipher ? cipher->open(sealed.items, label_of(sealed)) : std::nullopt;
}

// Names the active key in the record, and returns its cipher.
Cipher choose_key(const Cluster& cluster, SealedVariable& variable) {
  const Cipher& file = cluster.config().cipher;
  const Ref<RootKey> key = cluster.state().active_key(cluster.now());
  const std::optional<Cipher> cipher =
      key == nullptr ? std::nullopt : cipher_of(cluster.state(), key->id, file);
  variable.key = cipher ? key->id : Uuid{};
  return cipher.value_or(file);
}

bool is_as_expected(const SealedVariable* known, std::optional<Index> check_index) {
  if (known != nullptr && known->lock) return false;
  return !check_index || *check_index == (known == nullptr ? 0 : known->stamps.modify_index);
}

}  // namespace

void add_variables(Cluster& cluster) {
  cluster.edit_state().name_key(fingerprint_of(cluster.config().cipher));
}

void reseal(Cluster& cluster, SealedVariable variable) {
  const std::optional<std::string> text =
      open_items(cluster.state(), variable, cluster.config().cipher);
  if (!text) return;
  variable.items = choose_key(cluster, variable).seal(*text, label_of(variable));
  cluster.put(std::move(variable));
}

Result<model::Variable> unseal(const State& state, const SealedVariable& sealed,
                               const Cipher& file) {
  const std::optional<std::string> text = open_items(state, sealed, file);
  if (!text)
    return unavailable("the variable {} was sealed with another key, or is damaged",
                       quote(sealed.path));
  model::Variable variable{sealed.namespace_, sealed.path, {}, sealed.stamps};
  TRY(reflect::read<reflect::Keys::kNomad>(TRY(parse_json(*text)), variable.items));
  return variable;
}

// Identifies a key without revealing anything about it.
std::string fingerprint_of(const Cipher& cipher) {
  const std::string nothing = cipher.seal("", "fingerprint", std::string(Cipher::kNonceSize, '\0'));
  return digest("SHA256", nothing).substr(0, 12);
}

// Null if there is none.
Ref<SealedVariable> any_variable(const State& state) {
  for (const Ref<Scope>& scope : state.scopes(ScopeKind::kNamespace)) {
    if (const Refs<SealedVariable> all = state.variables(scope->name, ""); !all.empty())
      return all[0];
  }
  return nullptr;
}

// Deletes the variables that this key does not open, and returns how many. The key becomes the
// state's.
std::size_t discard_sealed_variables(State& state, const Cipher& cipher, Instant now) {
  state.begin_step(now);
  std::size_t count = 0;
  for (const Ref<Scope>& scope : state.scopes(ScopeKind::kNamespace)) {
    // The key's fingerprint is stored only with some change.
    if (state.counters().key_fingerprint != fingerprint_of(cipher)) state.put(Scope(*scope));
    state.name_key(fingerprint_of(cipher));
    for (const Ref<SealedVariable>& sealed : state.variables(scope->name, "")) {
      if (unseal(state, *sealed, cipher)) continue;
      state.erase(sealed);
      ++count;
    }
  }
  return count;
}

Result<SealedVariable> sealed_with(const Cluster& cluster, const model::Variable& variable,
                                   std::string_view nonce) {
  const State& state = cluster.state();
  TRY(model::check_variable(variable));
  if (state.scope(ScopeKind::kNamespace, variable.namespace_) == nullptr)
    return invalid("the namespace {} does not exist", quote(variable.namespace_));
  const Ref<SealedVariable> known = state.variable(variable.namespace_, variable.path);
  if (known != nullptr && variable.items.empty()) return *known;
  SealedVariable sealed =
      known != nullptr ? *known
                       : SealedVariable{.namespace_ = variable.namespace_, .path = variable.path};
  JsonWriter items;
  items.value(variable.items);
  sealed.items = choose_key(cluster, sealed).seal(items.take(), label_of(sealed), nonce);
  return sealed;
}

Result<bool> put_variable(Cluster& cluster, const model::Variable& variable,
                          std::optional<Index> check_index, std::string_view nonce, Instant now) {
  SealedVariable sealed = TRY(sealed_with(cluster, variable, nonce));
  if (variable.items.empty()) return invalid("variable missing required Items object");
  if (!is_as_expected(cluster.state().variable(variable.namespace_, variable.path).get(),
                      check_index))
    return false;
  cluster.begin_step(now);
  cluster.put(std::move(sealed));
  return true;
}

bool delete_variable(Cluster& cluster, const std::string& namespace_name, const std::string& path,
                     std::optional<Index> check_index, Instant now) {
  const Ref<SealedVariable> known = cluster.state().variable(namespace_name, path);
  if (!is_as_expected(known.get(), check_index)) return false;
  cluster.begin_step(now);
  if (known != nullptr) cluster.erase(known);
  return true;
}

}  // namespace drover::cluster
