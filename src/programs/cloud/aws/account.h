#pragma once

#include "base/json.h"
#include "programs/cloud/aws/credentials.h"

namespace drover::cloud::aws {

// Signed calls to one region. They block, and may run on several threads at once. replies.h says
// what their errors mean.
class Account {
 public:
  Account(Region region, KeySource keys)
      : region_(std::move(region)), credentials_(std::move(keys)) {}

  [[nodiscard]] const Region& region() const { return region_; }

  // Makes one attempt, because the core does the retrying and the backoff.
  Result<Json> query_once(const Service& service, const std::string& action,
                          const StringMap& parameters);
  // Retries if the call is throttled or fails.
  Result<Json> query(const Service& service, const std::string& action,
                     const StringMap& parameters);
  Result<Json> sqs(const std::string& action, const JsonObject& parameters,
                   Duration extra_time = {});

  struct Pages {
    std::string_view items;
    std::string_view next;  // The key of the next page's token in a reply.
    std::string parameter;  // The request parameter that takes that token.
  };
  Status query_each(const Service& service, const std::string& action, StringMap parameters,
                    const Pages& pages, const std::function<void(const Json&)>& take);

 private:
  Result<net::Response> send_signed(const Service& service, HttpRequest request);
  Result<Json> note_refusal(Result<Json> reply);

  Region region_;
  Credentials credentials_;
};

// Turns a kNotFound error from AWS into an empty result.
template <class T>
Result<std::optional<T>> if_there(Result<T> found) {
  if (!found && found.error().code == Error::Code::kNotFound) return std::optional<T>();
  return std::optional<T>(TRY(std::move(found)));
}

}  // namespace drover::cloud::aws
