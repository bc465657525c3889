#pragma once

#include "base/json.h"
#include "io/net/blocking_http.h"

namespace drover::store::etcd {

struct Settings {
  std::vector<net::Url> endpoints;
  net::Tls::Settings tls;  // Its files are read at each new connection.
  std::string prefix;      // The prefix of every key.
  Duration lease_ttl = 3s;
};

struct Pair {
  std::string key;  // Without the prefix.
  std::string value;
  std::int64_t created = 0;  // The revision at which the key was created.
  std::int64_t version = 0;  // How often the key has been put since its creation.
  std::int64_t lease = 0;
};
using Pairs = std::vector<Pair>;

// One atomic request, in etcd's JSON.
class Transaction {
 public:
  explicit Transaction(const Settings& settings) : prefix_(settings.prefix) {}

  // An absent key has a creation revision and a version of 0.
  Transaction& if_created(const std::string& key, std::int64_t revision);
  Transaction& if_version(const std::string& key, std::int64_t version);
  Transaction& put(const std::string& key, std::string_view value, std::int64_t lease = 0);
  // Deletes `key` or, with an `end`, all keys from `key` up to but not including `end`.
  Transaction& erase(const std::string& key, const std::string& end = "");
  // The read happens whether or not the conditions hold.
  Transaction& get(const std::string& key, const std::string& end = "");

  [[nodiscard]] Json json() const;
  [[nodiscard]] bool only_reads() const { return writes_.empty(); }
  [[nodiscard]] const JsonArray& reads() const { return reads_; }

 private:
  [[nodiscard]] JsonObject range(const std::string& key, const std::string& end) const;

  std::string prefix_;
  JsonArray conditions_;
  JsonArray writes_;
  JsonArray reads_;
};

// Calls an etcd cluster through its JSON gateway, from one thread. A call tries the members in turn
// until one answers, so it may take effect twice. A call that failed may still take effect later.
class Gateway {
 public:
  struct Outcome {
    bool succeeded = false;
    std::int64_t revision = 0;
    Pairs pairs;  // Of every get(), in order. They are read after the writes.
  };

  Gateway(Settings settings, os::Patience patience)
      : settings_(std::move(settings)), patience_(patience) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Transaction begin() const { return Transaction(settings_); }
  // The conditions of a read-only transaction are not evaluated.
  Result<Outcome> run(const Transaction& transaction);
  Status compact(std::int64_t revision);

  Result<std::int64_t> grant_lease();
  // False if it has expired.
  Result<bool> renew_lease(std::int64_t lease);
  Status revoke_lease(std::int64_t lease);

  // The member that answered last, and its version, as in "3.5.7".
  [[nodiscard]] std::string member() const {
    return net::authority_of(settings_.endpoints[current_]);
  }
  Result<std::string> version();

 private:
  Result<Outcome> read(const JsonArray& ranges);
  Status add_pairs(const Json& range, Pairs& pairs) const;
  Result<net::Response> exchange(const net::Request& request);
  Result<Json> call(const std::string& path, const Json& body);
  Result<Json> ask_current(const net::Request& request);

  Settings settings_;
  os::Patience patience_;
  std::size_t current_ = 0;
  std::optional<net::Wire> wire_;
};

}  // namespace drover::store::etcd
