#pragma once

#include "core/hooks/calls.h"
#include "programs/cloud/aws/account.h"
#include "programs/lifecycle/cloud/census.h"

namespace drover::cloud::aws {

// A region's load balancers. Thread-safe.
class Balancers {
 public:
  struct Kinds {
    bool classic = true;
    bool target_groups = true;
  };

  Balancers(Account& account, Kinds kinds) : account_(account), kinds_(kinds) {}

  Result<hooks::BalancerTargets> deregister(const std::string& instance, Instant since,
                                            Instant asked_at);

 private:
  struct Balancer {
    std::string name;
    bool is_classic = false;
    // Set if the balancer's targets are IP addresses, which are unique only within a VPC.
    std::string vpc{};
  };
  struct Member {
    std::string id;  // An instance, or an address.
    hooks::BalancerTarget place;
    bool is_leaving = false;
    std::string zone{};
    std::string quic_server{};
  };

  // The key of a target in `census_`.
  static std::string key_of(const std::string& vpc, const std::string& id) {
    return vpc.empty() ? id : vpc + "/" + id;
  }
  Result<Census<Balancer>::Listing> list_all();
  Result<Strings> addresses_of(const std::string& instance);
  Status remove_everywhere(const std::string& key, Instant since, Instant asked_at,
                           hooks::BalancerTargets& places);
  Result<std::vector<Member>> members_of(const Balancer& balancer);
  Status remove(const Balancer& balancer, const Member& member);

  Account& account_;
  Kinds kinds_;
  Census<Balancer> census_{[this] { return list_all(); }};
};

}  // namespace drover::cloud::aws
