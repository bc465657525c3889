#pragma once

#include <cstdint>

namespace drover::client {

// cgroup v2 has a weight from 1 to 10,000, where v1 has shares from 2 to 262,144. This one is in
// proportion to the shares, so that twice the MHz get twice the time.
std::int64_t weight_of(std::int64_t shares);

// What runc makes of shares since 1.3.2, and crun since 1.23. Older ones agree with weight_of().
std::int64_t curved_weight_of(std::int64_t shares);

// The shares to give a runtime that uses curved_weight_of(), so that it arrives at
// weight_of(shares).
std::int64_t shares_for_curve(std::int64_t shares);

}  // namespace drover::client
