// Vault's secrets, in the shapes that they have in a template on Nomad.
#pragma once

#include "base/json.h"
#include "lang/gotemplate/value.h"

namespace drover::node {

gotemplate::Value json_value(const Json& json);

// What `secret`, `secrets` and `pkiCert` give for an answer of Vault's.
gotemplate::Value secret_value(const Json& answer);
gotemplate::Value secret_names_value(const Json& answer);
gotemplate::Value certificate_value(const Json& answer);

}  // namespace drover::node
