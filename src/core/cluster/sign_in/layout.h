// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/sign_in/records.h"

namespace drover::cluster {

LAYOUT(AuthConfig, FIELD(1, public_keys), FIELD(2, jwks_url), FIELD(3, jwks_ca),
       FIELD(4, discovery_url), FIELD(5, discovery_cas), FIELD(6, client_id),
       FIELD(7, client_secret), FIELD(8, uses_pkce), FIELD(9, skips_user_info), FIELD(10, scopes),
       FIELD(11, audiences), FIELD(12, issuers), FIELD(13, redirects), FIELD(14, algorithms),
       FIELD(15, expiration_leeway), FIELD(16, not_before_leeway), FIELD(17, clock_skew),
       FIELD(18, claim_mappings), FIELD(19, list_claim_mappings), FIELD(20, logs_claims))
LAYOUT(AuthMethod, FIELD(1, serial), FIELD(2, stamps), FIELD(3, name), FIELD(4, type),
       FIELD(5, locality), FIELD(6, token_name_format), FIELD(7, token_ttl), FIELD(8, is_default),
       FIELD(9, config))
LAYOUT(BindingRule, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, description),
       FIELD(5, method), FIELD(6, selector), FIELD(7, bind_type), FIELD(8, bind_name))

}  // namespace drover::cluster
