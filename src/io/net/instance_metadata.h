#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "io/net/http.h"
#include "io/net/url.h"
#include "io/os/flag.h"

namespace drover::net {

// A cloud's metadata service, on this machine's own link. Calls block.
class MetadataService {
 public:
  // Uses the service's well-known address, unless the environment variable `variable` names
  // another.
  static Result<MetadataService> find(const std::string& variable, const os::Patience& patience);

  // The body, trimmed. kNotFound for a 404.
  [[nodiscard]] Result<std::string> ask(Request request) const;

 private:
  Url url_;
  os::Patience patience_;
};

// One session with version 2 of AWS's instance metadata service (IMDSv2).
class AwsMetadata {
 public:
  static Result<AwsMetadata> open(const os::Flag* cancel = nullptr);

  // For a path below /latest/meta-data/.
  [[nodiscard]] Result<std::string> read(const std::string& path) const;

 private:
  MetadataService service_;
  std::string token_;
};

// Reads a required value from AWS's metadata service. Blocks for a few seconds at most.
Result<std::string> read_instance_metadata(const std::string& path);

}  // namespace drover::net
