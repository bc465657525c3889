#pragma once

// Who the servers are, and which of them leads:
//
//   servers/known/ADDRESS   a Member, until it leaves in good order
//   servers/alive/ADDRESS   nothing, under that member's lease
//   servers/leader          its address and its pass, under the leader's lease

#include <map>
#include <thread>

#include "base/durable/tenure.h"
#include "base/layout.h"
#include "io/store/etcd/gateway.h"

namespace drover::store::etcd {

constexpr const char* kLeaderKey = "servers/leader";

struct Member {
  std::string name;
  std::string address;  // Where nodes reach it.
  std::string region;
  std::string datacenter;
  std::string version;
  bool has_acls = false;
  bool is_alive = true;
};
LAYOUT(Member, FIELD(1, name), FIELD(2, address), FIELD(3, region), FIELD(4, datacenter),
       FIELD(5, version), FIELD(6, has_acls), NO_FIELD(is_alive))

// One server's time as the leader.
struct Term {
  Term(const Pair& leader_key, Instant asked_at, Duration ttl)
      : revision(leader_key.created), lease(leader_key.lease), tenure(asked_at, ttl) {}

  // Ends the term, from any thread. Another server may then take over at once.
  void end() {
    tenure.end();
    is_over.raise();
  }
  bool holds();

  // Every write is conditional on the leader's key still having this creation revision.
  std::int64_t revision;
  std::int64_t lease;
  durable::Tenure tenure;
  os::Flag is_over;
};

// Keeps this server's lease, and takes the lead when it is free, on a thread of its own.
class Election {
 public:
  struct Standing {
    Status contact;  // After an error, `members` is what it last was, and no leader is known.
    std::vector<Member> members;
    std::string leader;  // The leader's address.
    std::string pass;
    std::shared_ptr<Term> own_term;
  };
  // Called on the election's thread, several times a second.
  using Tell = std::function<void(const Standing&)>;

  Election(const Settings& settings, Member self, Tell tell);
  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;
  // Leaves the cluster, and hands the lead on. Requires: its term, if any, has ended.
  ~Election();

  // Says whether this server is ready to lead. It becomes a member only once it has been ready.
  // Call this at least every minute: a server that has hung must not keep the lead.
  void stand(bool is_ready);

 private:
  void run();
  Status pulse();
  Status keep_lease();
  void check_version();
  Status read_standing(const Pairs& pairs);

  os::Flag is_closing_;
  Gateway gateway_;
  Member self_;
  Tell tell_;
  std::atomic<bool> has_stood_ = false;
  std::atomic<bool> is_ready_ = false;
  std::atomic<Instant> attended_at_;
  std::int64_t lease_ = 0;
  bool is_enrolled_ = false;
  Instant renewed_at_{};
  Standing standing_;
  std::map<std::string, Instant> version_checks_due_;  // By member.
  std::thread thread_;
};

// Takes a member that has failed off the list.
Status dismiss(const Settings& settings, const std::string& address);

}  // namespace drover::store::etcd
