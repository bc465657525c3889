#pragma once

#include "base/json.h"
#include "programs/lifecycle/cloud/aws/credentials.h"

namespace drover::cloud::aws {

// Signed calls to one region. They block, and may run on several threads at once. replies.h says
// what their errors mean.
class Account {
 public:
  Account(Region region, KeySource keys)
      : region_(std::move(region)), credentials_(std::move(keys)) {}

  [[nodiscard]] const Region& region() const { return region_; }

  // One try: the core backs off.
  Result<Json> query_once(const Service& service, const std::string& action,
                          const StringMap& parameters);
  // Several tries, if it is throttled or fails.
  Result<Json> query(const Service& service, const std::string& action,
                     const StringMap& parameters);
  Result<Json> sqs(const std::string& action, const JsonObject& parameters,
                   Duration extra_time = {});

  struct Pages {
    std::string_view items;
    std::string_view next;  // In a reply.
    std::string parameter;  // For that, in a request.
  };
  Status query_each(const Service& service, const std::string& action, StringMap parameters,
                    const Pages& pages, const std::function<void(const Json&)>& take);

 private:
  Result<net::Response> send_signed(const Service& service, HttpRequest request);
  Result<Json> note_refusal(Result<Json> reply);

  Region region_;
  Credentials credentials_;
};

// Empty where AWS says that it is not there.
template <class T>
Result<std::optional<T>> if_there(Result<T> found) {
  if (!found && found.error().code == Error::Code::kNotFound) return std::optional<T>();
  return std::optional<T>(TRY(std::move(found)));
}

}  // namespace drover::cloud::aws
