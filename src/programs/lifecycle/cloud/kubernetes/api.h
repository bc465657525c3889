#pragma once

#include <functional>
#include <mutex>

#include "base/json.h"
#include "programs/lifecycle/cloud/kubernetes/access.h"

namespace drover::cloud::kubernetes {

// A Kubernetes API server. Paths are below /api/v1/. Thread-safe.
class Api {
 public:
  explicit Api(Access access) : access_(std::move(access)) {}

  // Returns the response whatever its HTTP status.
  Result<net::Response> request(const std::string& method, const std::string& path,
                                const Json& body = nullptr);
  // The reply must be an object of this kind. A 404 is kNotFound.
  Result<Json> call(const std::string& method, const std::string& path, std::string_view kind,
                    const Json& body = nullptr);
  // Lists objects page by page, and passes each to `take`.
  Status list(const std::string& path, std::string_view kind, const std::string& field_selector,
              const std::function<void(const Json&)>& take);

 private:
  Result<Json> plugin_credential();

  Access access_;
  std::mutex mutex_;
  Json credential_;  // The `status` that the plugin last printed.
};

// The error for an unsuccessful response.
Failure error_of(const std::string& what, const net::Response& response);

}  // namespace drover::cloud::kubernetes
