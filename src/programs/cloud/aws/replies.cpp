#include "programs/cloud/aws/replies.h"

#include <pugixml.hpp>
#include <set>

#include "programs/cloud/http.h"

namespace drover::cloud::aws {
namespace {

Json to_json(pugi::xml_node element, int depth = 0) {
  constexpr int kDeepest = 16;
  if (element.first_child().type() != pugi::node_element || depth == kDeepest)
    return element.text().get();
  JsonArray items;
  JsonObject fields;
  for (const pugi::xml_node child : element.children()) {
    if (const std::string_view name = child.name(); name == "member" || name == "item") {
      items.push_back(to_json(child, depth + 1));
    } else {
      fields[child.name()] = to_json(child, depth + 1);
    }
  }
  return items.empty() ? Json(std::move(fields)) : Json(std::move(items));
}

// The root element, under its name.
Json parse_xml(const std::string& text) {
  pugi::xml_document document;
  return document.load_buffer(text.data(), text.size()) ? to_json(document) : nullptr;
}

Error::Code classify(int status, const std::string& code, const std::string& message) {
  static const std::set<std::string_view> kAbsent{
      "QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue",
      "NoSuchEntity",      "TargetGroupNotFound",
      "InvalidTarget",     "LoadBalancerNotFound",
      "InvalidInstance",   "InvalidInstanceID.NotFound"};
  static const std::set<std::string_view> kBadKeys{"AuthFailure",
                                                   "ExpiredToken",
                                                   "ExpiredTokenException",
                                                   "IncompleteSignature",
                                                   "InvalidClientTokenId",
                                                   "InvalidSecurity",
                                                   "InvalidSignatureException",
                                                   "MissingAuthenticationToken",
                                                   "SignatureDoesNotMatch",
                                                   "UnrecognizedClientException"};
  static const std::set<std::string_view> kFinal{"AccessDenied",
                                                 "AccessDeniedException",
                                                 "EntityAlreadyExists",
                                                 "InvalidAction",
                                                 "InvalidAddress",
                                                 "InvalidIdentityToken",
                                                 "InvalidInput",
                                                 "InvalidParameterCombination",
                                                 "InvalidParameterValue",
                                                 "LimitExceeded",
                                                 "MalformedPolicyDocument",
                                                 "MissingParameter",
                                                 "NotAuthorized",
                                                 "OptInRequired",
                                                 "QueueNameExists",
                                                 "UnauthorizedOperation",
                                                 "ValidationError"};
  if (status >= 500 || status == 429) return Error::Code::kUnavailable;
  if (kAbsent.contains(code) ||
      (code == "ValidationError" && message.starts_with("No active Lifecycle Action found")))
    return Error::Code::kNotFound;
  if (kBadKeys.contains(code)) return Error::Code::kForbidden;
  // silence: an unknown code counts as temporary, since AWS has many codes for that, and sends most
  // of them as HTTP 400.
  return kFinal.contains(code) ? Error::Code::kInvalid : Error::Code::kUnavailable;
}

Failure error_of(const std::string& action, const net::Response& response) {
  // Do not quote the body of a successful reply, which may hold keys.
  if (response.status == 200) return unavailable("{}: the reply is broken, or not AWS's", action);
  const Json document = parse_xml(response.body);
  Json error = at(at(document, "ErrorResponse"), "Error");
  if (error.is_null()) error = at(at(at(document, "Response"), "Errors"), "Error");  // EC2's.
  if (error.is_null()) error = parse_json(response.body).value_or(nullptr);
  const std::string code = split(text_at(error, "Code") + text_at(error, "__type"), "#").back();
  // Keep only the first line, because a signature error goes on to repeat the request, with its
  // session token.
  const std::string message = split(text_at(error, "Message"), "\n")[0];
  return fail(classify(response.status, code, message), "{}: {}", action,
              code.empty() ? summary_of(response) : fmt::format("{}: {}", code, message));
}

}  // namespace

Result<Json> read_xml_reply(const std::string& action, const net::Response& response) {
  const Json document = parse_xml(response.body);
  const Json& root = at(document, action + "Response");
  if (response.status != 200 || root.is_null()) return error_of(action, response);
  const bool is_from_ec2 = !at(root, "requestId").is_null();  // EC2's replies have no wrapper.
  return is_from_ec2 ? root : at(root, action + "Result");
}

Result<Json> read_json_reply(const std::string& action, const net::Response& response) {
  Result<Json> json = parse_json(response.body.empty() ? "{}" : response.body);
  if (response.status != 200 || !json) return error_of(action, response);
  return json;
}

}  // namespace drover::cloud::aws
