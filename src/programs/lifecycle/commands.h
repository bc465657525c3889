#pragma once

// drover-lifecycle, which `drover lifecycle` hands over to.

#include <memory>

#include "programs/cli/command.h"
#include "programs/cloud/aws/account.h"

namespace drover::lifecycle {

cli::Command serve_command();
cli::Command enroll_command();
cli::Command status_command();

// flags.cpp
constexpr std::string_view kUsualHookName = "lifecycle-manager";

Result<std::string> required(const cli::Invocation& flags, std::string_view name);
// A bare number is seconds.
Result<Duration> time_flag(const cli::Invocation& flags, std::string_view name, Duration fallback);
// For a flag that may repeat, each time with commas.
Strings list_flag(const cli::Invocation& flags, std::string_view name,
                  const Strings& fallback = {});
Result<net::Endpoint> metrics_address(std::string text);
Result<std::unique_ptr<cloud::aws::Account>> open_account(const cli::Invocation& flags);

}  // namespace drover::lifecycle
