#pragma once

#include "protocol/rows.h"
#include "store/etcd/gateway.h"
#include "store/etcd/layout.h"

namespace drover::store::etcd {

// Follows the journal, on one thread. Only an error of the kind kInvalid will not pass.
class Reader {
 public:
  Reader(const Settings& settings, const os::Flag& cancel)
      : gateway_(settings, {settings.lease_ttl / 2, &cancel}) {}

  // All that was committed before this call, since the last one. The first gives the whole.
  Result<protocol::Update> catch_up();
  [[nodiscard]] Place place() const { return place_.value_or(Place{}); }
  // An empty one if nothing has been folded.
  Result<Entry> read_base();

 private:
  Result<protocol::Update> content_of(const Entry& entry, std::string_view kind);
  Result<std::int64_t> count_that_fits(const Place& place, std::int64_t unread);
  // False if the journal does not go on from there.
  Result<bool> read_on(Place& place, protocol::Update& update);

  Gateway gateway_;
  std::optional<Place> place_;
};

}  // namespace drover::store::etcd
