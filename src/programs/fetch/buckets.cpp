// What S3 and GCS have in common.
#include <algorithm>

#include "io/net/url.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {

namespace {

std::string as_prefix(const std::string& key) {
  return key.empty() || key.ends_with('/') ? key : key + "/";
}

}  // namespace

std::string as_url_path(const std::string& key) {
  return replace_all(net::percent_encode(key), "%2F", "/");
}

Result<bool> names_folder(const Bucket& bucket) {
  const Strings alike = TRY(bucket.list(bucket.key, "")).first;
  if (alike.empty() || (alike[0] == bucket.key && !bucket.key.ends_with('/'))) return false;
  return !TRY(bucket.list(as_prefix(bucket.key), "")).first.empty();
}

Status copy_folder(const Bucket& bucket, const os::Path& folder, const Rules& rules) {
  const std::string prefix = as_prefix(bucket.key);
  std::int64_t size = 0;
  std::string token;
  std::filesystem::create_directory(folder);
  do {
    const auto [keys, next] = TRY(bucket.list(prefix, token));
    for (const std::string& key : keys) {
      if (key.ends_with('/') || !key.starts_with(prefix)) continue;
      const os::Path path = os::Path(key.substr(prefix.size())).relative_path();
      if (std::ranges::count(path, "..") > 0)
        return invalid("the key {} leads out of the destination", quote(key));
      std::filesystem::create_directories((folder / path).parent_path());
      TRY(bucket.get(key, folder / path));
      size += static_cast<std::int64_t>(std::filesystem::file_size(folder / path));
      if (rules.download_size > 0 && size > rules.download_size)
        return invalid("it exceeds the http_max_size limit of {}",
                       format_bytes(rules.download_size));
    }
    token = next;
  } while (!token.empty());
  return {};
}

}  // namespace drover::fetch
