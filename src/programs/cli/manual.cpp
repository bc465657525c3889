// The man page, from the same tables as the help.

#include "programs/cli/help.h"

namespace drover::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = replace_all(text, "\\", "\\e");
  for (const auto& [plain, safe] : {std::pair("-", "\\-"),
                                    {"'", "\\(aq"},
                                    {"`", "\\(ga"},
                                    {"~", "\\(ti"},
                                    {"^", "\\(ha"},
                                    {"\n.", "\n\\&."}})
    escaped = replace_all(escaped, plain, safe);
  return "\\&" + escaped;
}

std::string roff_flags(const Flags& flags) {
  std::string text;
  for (const Flag& flag : flags)
    text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(flag_usage(flag)), roff(flag.help));
  return text;
}

}  // namespace

std::string manual_preamble() {
  return fmt::format(R"roff(.TH DROVER 1 "" "Drover {}" "User Commands"
.nh
.ad l
.SH NAME
drover \- run work on a cluster, and stop it when it should stop
.SH SYNOPSIS
\fBdrover\fR \fICOMMAND\fR [\fIoptions\fR] [\fIarguments\fR]
.SH DESCRIPTION
Drover is a workload orchestrator that takes Nomad's job files, HTTP API and command line.
\fBdrover agent\fR runs a server or a node, and the other commands talk to an agent.
Any id may be given as a unique prefix, and a node by its name.
.SH EXIT STATUS
0 for success, and 1 for an error.
A command that has other codes gives them below.
.SH FILES
.TP
.I /etc/drover.d
The configuration of the packaged services.
.TP
.I /usr/share/doc/drover
The manual, and examples.
.SH GENERAL OPTIONS
Every command that talks to an agent takes these.
{}.SH COMMANDS
)roff",
                     DROVER_VERSION, roff_flags(api_flags()));
}

std::string manual_of(const Commands& commands) {
  std::string text;
  for (const Command& command : commands) {
    if (command.run == nullptr) continue;
    text +=
        fmt::format(".SS {}\n{}.\n", roff(trim("drover " + command.name + " " + command.arguments)),
                    roff(command.summary));
    if (!command.details.empty())
      text += fmt::format(".PP\n{}\n", replace_all(roff(command.details), "\n\n", "\n.PP\n"));
    text += roff_flags(command.own_flags());
    for (const Example& example : command.examples)
      text += fmt::format(".PP\n{}\n.RS\n{}\n.RE\n", roff(example.purpose), roff(example.line));
  }
  return text;
}

}  // namespace drover::cli
