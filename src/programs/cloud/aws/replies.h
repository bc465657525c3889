#pragma once

#include "base/json.h"
#include "io/net/http.h"

namespace drover::cloud::aws {

// What `action` gave, or its error:
//   kNotFound     AWS itself says that the thing is not there
//   kForbidden    it does not take the keys, and may take fresh ones
//   kInvalid      a refusal that is known to be final, such as for want of a permission
//   kUnavailable  anything else: throttling, 5xx, an unknown code, or a reply that is not AWS's
// XML becomes JSON: `<member>` and `<item>` elements make a list, and all values are text.
Result<Json> read_xml_reply(const std::string& action, const net::Response& response);
Result<Json> read_json_reply(const std::string& action, const net::Response& response);

}  // namespace drover::cloud::aws
