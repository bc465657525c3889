// Judges Vault's tokens and leases, by what tasks hold and by what Vault has done.

#include <ranges>

#include "programs/sim/witness/witness.h"

namespace drover::sim {

using enum Guarantee;

namespace {

// The token, and the password if its template reads one.
Strings held_by(const NodeAgent& agent, const Process& process) {
  const StringMap given = agent.machine.credentials_of(process.order);
  const auto names = std::views::values(given);
  return {names.begin(), names.end()};
}

bool shows_secret(std::string_view bytes) { return contains(bytes, Vault::kMark); }

}  // namespace

void Witness::vault_revokes(const std::string& token) {
  for (const auto& [name, agent] : nodes_) {
    for (const auto& [id, process] : agent.machine.runs())
      require(process.end || std::ranges::count(held_by(agent, process), token) == 0, kOrder,
              "{} loses its leases before it has exited", process.name);
  }
}

void Witness::vault_logs_in(const std::string& identity) {
  for (const auto& [name, agent] : nodes_) {
    for (const auto& [id, process] : agent.machine.runs()) {
      if (process.end || identity != id.alloc.text() + process.task->name) continue;
      const std::string token = agent.machine.credentials_of(process.order).at("token");
      require(!vault_.is_valid(token), kFromState, "{} logs in again, though its token is good",
              process.name);
    }
  }
}

// A lease may end only by its own limit, or by a fault within its last TTL.
void Witness::check_leases(const NodeAgent& agent, const Process& process) {
  if (!process.task->vault) return;
  for (const std::string& name : held_by(agent, process)) {
    const Vault::Grant& grant = vault_.grants().at(name);
    const bool is_excused =
        grant.ends_at == grant.last_end ||
        (!grant.parent.empty() && vault_.grants().at(grant.parent).ends_at <= grant.ends_at) ||
        std::max(vault_.last_trouble(), agent.last_trouble()) >= grant.ends_at - grant.ttl;
    require(stage_.now() < grant.ends_at || is_excused, kOrder, "{} has run out while {} runs",
            name, process.name);
  }
}

void Witness::judge_secrecy(const durable::Batch& batch) {
  for (const auto& [key, bytes] : batch)
    require(!bytes || !shows_secret(*bytes), kContained, "a node stores a secret in clear");
}

std::optional<Violation> Witness::unsettled_credentials() const {
  if (std::ranges::any_of(std::views::values(leader().disk.rows()), shows_secret))
    return Violation{kContained, "the server stores a secret"};
  for (const auto& [name, agent] : nodes_) {
    for (const auto& [id, process] : agent.machine.runs()) {
      if (process.end || !process.task->vault) continue;
      for (const std::string& held : held_by(agent, process)) {
        // A node learns of a revocation only at its next renewal.
        if (!vault_.is_valid(held) && vault_.grants().at(held).ttl < 1h)
          return Violation{kConvergence,
                           fmt::format("{} still has {}, which has ended", process.name, held)};
      }
    }
  }
  return std::nullopt;
}

std::optional<Violation> Witness::leftover_token() const {
  for (const auto& [name, agent] : nodes_) {
    const NodeHistory* history = lookup(node_histories_, name);
    if (!agent.has_power() || (history != nullptr && history->wiped)) continue;
    for (const std::string& token : agent.machine.tokens_ever_given()) {
      if (vault_.is_valid(token)) return Violation{kNoLeftovers, token + " is never revoked"};
    }
  }
  return std::nullopt;
}

}  // namespace drover::sim
