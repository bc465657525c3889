// What the commands for policies, roles, tokens and sign-in share.
#pragma once

#include "base/json.h"
#include "programs/cli/command.h"

namespace drover::cli {

// "acl/KIND/" and the command's first argument.
std::string acl_path(std::string_view kind, const Invocation& invocation);
ExitCode remove_acl_record(std::string_view kind, const Invocation& invocation);
int show_token(const Invocation& invocation, const Json& reply);

// Copies each flag that was given to its key. Returns whether any was.
bool copy_flags(const Invocation& invocation, const StringMap& keys_by_flag, JsonObject& record);

}  // namespace drover::cli
