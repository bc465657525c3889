#pragma once

#include <memory>

#include "base/result.h"

struct nft_ctx;

namespace drover::netlink {

// Runs commands in the language of `nft`. Its library is loaded only now, since most runs of the
// program never need it. Not thread-safe.
class Nftables {
 public:
  static Result<Nftables> open();
  // All the commands take effect, or none. A listing has handles, and lacks the elements of sets.
  Result<std::string> run(const std::string& commands);

 private:
  explicit Nftables(std::shared_ptr<::nft_ctx> context) : context_(std::move(context)) {}

  std::shared_ptr<::nft_ctx> context_;
};

}  // namespace drover::netlink
