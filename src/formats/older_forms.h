#pragma once

#include "formats/schema.h"
#include "lang/hcl/syntax.h"

namespace drover::formats {

// Rewrites the forms that only the older HCL has: names in any case, a label in place of a nested
// block and the reverse, numbers and flags in other spellings, and an empty value for an unset one.
void normalize_older_forms(hcl::Body& body, const Schema& schema);

}  // namespace drover::formats
