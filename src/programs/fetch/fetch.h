#pragma once

// The parts of drover-fetch. Paths are relative to its working directory. An
// Error::Code::kUnavailable is worth a retry; any other error is permanent.

#include <sys/socket.h>

#include <functional>

#include "agent/contracts/fetch.h"
#include "io/os/files.h"
#include "model/artifact_source.h"
#include "programs/cloud/http.h"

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
// With `signing`, the requests to the source's own host are signed for AWS.
Status transfer(const std::string& url, const os::Path& file, const Request& request,
                const std::optional<cloud::Signing>& signing = {});

// A bucket of S3 or GCS, and the object or the prefix in it that a source names.
struct Bucket {
  std::string key;
  std::function<Status(const std::string& key, const os::Path& file)> get;
  // The keys of one page, in order, and the next page's token, which is empty after the last.
  std::function<Result<std::pair<Strings, std::string>>(const std::string& prefix,
                                                        const std::string& token)>
      list;
};

// s3.cpp and gcs.cpp
Result<Bucket> open_s3(const model::Source& source, const Request& request);
Result<Bucket> open_gcs(const model::Source& source, const Request& request);

// buckets.cpp
// Whether objects lie below the key, and none has the key itself.
Result<bool> names_folder(const Bucket& bucket);
Status copy_folder(const Bucket& bucket, const os::Path& folder, const Rules& rules);
// Percent-encodes a key, but for its slashes.
std::string as_url_path(const std::string& key);

// discover.cpp
Result<Strings> discover_on_aws(const StringMap& settings);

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
