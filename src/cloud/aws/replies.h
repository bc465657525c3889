#pragma once

#include "base/json.h"
#include "net/http.h"

namespace drover::cloud::aws {

// What `action` gave, or its error:
//   kNotFound     AWS itself says that the thing is not there
//   kForbidden    the keys, or their rights
//   kUnavailable  throttling, 5xx, or a reply that is not AWS's
// XML becomes JSON: `<member>` elements make a list, and all values are text.
Result<Json> read_xml_reply(const std::string& action, const net::Response& response);
Result<Json> read_json_reply(const std::string& action, const net::Response& response);

}  // namespace drover::cloud::aws
