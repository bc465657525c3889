#include "io/netlink/nftables.h"

#include <dlfcn.h>
#include <linux/netlink.h>
#include <nftables/libnftables.h>

#include "base/text.h"
#include "io/netlink/socket.h"

namespace drover::netlink {

namespace {

void* library() {
  static void* const kHandle = dlopen("libnftables.so.1", RTLD_NOW);
  return kHandle;
}

}  // namespace

#define NFT(name) reinterpret_cast<decltype(&nft_##name)>(dlsym(library(), "nft_" #name))

Result<Nftables> Nftables::open() {
  if (library() == nullptr)
    return invalid("libnftables.so.1 is missing: install the package libnftables1");
  TRY(Socket::open(NETLINK_NETFILTER));  // The library would end the process if this failed.
  const std::shared_ptr<nft_ctx> context(NFT(ctx_new)(NFT_CTX_DEFAULT), NFT(ctx_free));
  NFT(ctx_buffer_output)(context.get());
  NFT(ctx_buffer_error)(context.get());
  NFT(ctx_output_set_flags)(context.get(), NFT_CTX_OUTPUT_HANDLE | NFT_CTX_OUTPUT_TERSE);
  return Nftables(context);
}

Result<std::string> Nftables::run(const std::string& commands) {
  const int code = NFT(run_cmd_from_buffer)(context_.get(), commands.c_str());
  std::string output = NFT(ctx_get_output_buffer)(context_.get());
  const std::string errors = NFT(ctx_get_error_buffer)(context_.get());
  if (code == 0) return output;
  const Strings lines = split(errors + "\n", "\n");
  return unavailable("nftables: {}, in {}", lines[0],
                     quote(abbreviate(std::string(trim(lines[1])), 200)));
}

}  // namespace drover::netlink
