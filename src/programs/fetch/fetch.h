#pragma once

// The parts of drover-fetch. Paths are relative to its working directory. An
// Error::Code::kUnavailable is worth a retry; any other error is permanent.

#include <sys/socket.h>

#include "agent/contracts/fetch.h"
#include "io/os/files.h"
#include "model/artifact_source.h"

namespace drover::fetch {

// artifact.cpp
Status download(const Request& request);
// The option's value, trimmed; empty if it is not set.
std::string option_of(const model::Source& source, std::string_view name);

// addresses.cpp
// Refuses an address from which a cloud's machine gets its credentials.
Status check_address(const sockaddr* address, const Rules& rules);
// Applies check_address() to every address of `host`, and returns the addresses. Without
// `may_look_up`, a host name is accepted unchecked.
Result<Strings> check_host(const std::string& host, bool may_look_up, const Rules& rules);
struct UrlParts {
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;  // Decoded.
};
Result<UrlParts> split_url(const std::string& url);

// transfer.cpp
Status transfer(const std::string& url, const os::Path& file, const Request& request);

// git.cpp
Status clone(const model::Source& source, const os::Path& folder, const Request& request);

// archives.cpp
// Whether the type holds one file, with no name.
bool is_only_compressed(std::string_view type);
// Makes `destination`: a file if the type is only compressed, and otherwise a folder.
Status extract(const os::Path& archive, std::string_view type, const os::Path& destination,
               const Rules& rules);
Status pack_disk(const Strings& paths);
Status unpack_disk();

}  // namespace drover::fetch
