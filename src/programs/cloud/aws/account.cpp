#include "programs/cloud/aws/account.h"

#include "base/random.h"
#include "io/os/system.h"
#include "programs/cloud/aws/replies.h"

namespace drover::cloud::aws {
namespace {

Result<Json> with_retries(const std::function<Result<Json>()>& call) {
  constexpr Duration kLongestWait = 4s;
  Random random(os::random_seed());
  for (Duration wait = 250ms;; wait *= 2) {
    Result<Json> reply = call();
    if (reply || reply.error().code != Error::Code::kUnavailable || wait > kLongestWait ||
        !pause_for(wait / 2 + Duration(random.below(wait.count() / 2))))
      return reply;
  }
}

}  // namespace

Result<net::Response> Account::send_signed(const Service& service, HttpRequest request) {
  return send(signed_with(TRY(credentials_.keys()), region_, service, std::move(request)));
}

Result<Json> Account::note_refusal(Result<Json> reply) {
  const Error::Code code = reply ? Error::Code::kUnavailable : reply.error().code;
  if (code == Error::Code::kForbidden || code == Error::Code::kInvalid) credentials_.distrust();
  return reply;
}

Result<Json> Account::query_once(const Service& service, const std::string& action,
                                 const StringMap& parameters) {
  return note_refusal(read_xml_reply(
      action, TRY(send_signed(service, region_.query(service, action, parameters)))));
}

Result<Json> Account::query(const Service& service, const std::string& action,
                            const StringMap& parameters) {
  return with_retries([&] { return query_once(service, action, parameters); });
}

Result<Json> Account::sqs(const std::string& action, const JsonObject& parameters,
                          Duration extra_time) {
  HttpRequest request = region_.request_to(kSqs);
  request.headers = {{"Content-Type", "application/x-amz-json-1.0"},
                     {"X-Amz-Target", "AmazonSQS." + action}};
  request.body = to_text(parameters);
  request.timeout += extra_time;
  return with_retries([&]() -> Result<Json> {
    return note_refusal(read_json_reply(action, TRY(send_signed(kSqs, request))));
  });
}

Status Account::query_each(const Service& service, const std::string& action, StringMap parameters,
                           const Pages& pages, const std::function<void(const Json&)>& take) {
  do {
    const Json page = TRY(query(service, action, parameters));
    for (const Json& item : items_at(page, pages.items)) take(item);
    parameters[pages.parameter] = text_at(page, pages.next);
  } while (!parameters[pages.parameter].empty());
  return {};
}

}  // namespace drover::cloud::aws
