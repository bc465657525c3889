// Commands that print what a shell and `man` want installed.

#include "programs/cli/help.h"
#include "programs/cli/output.h"

namespace drover::cli {
namespace {

// Completions are quoted and never expanded, since a job's name may hold anything. If there are
// none, file names are offered.
constexpr std::string_view kBashScript = R"sh(_drover() {
  local line=${COMP_LINE:0:COMP_POINT} words offer breaks=${COMP_WORDBREAKS//[^:=@]/} kept
  read -a words <<<"${line}_" # With that, the last word is there even if it is empty.
  words[-1]=${words[-1]%_}
  # Bash replaces only what follows the last of these breaks, and an at sign with it.
  kept=${words[-1]%"${words[-1]##*["$breaks"]}"}
  COMPREPLY=()
  while IFS= read -r offer; do
    printf -v offer %q "${offer#"${kept%@}"}"
    COMPREPLY+=("$offer")
  done < <(command "$1" __complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _drover drover
)sh";

constexpr std::string_view kZshScript = R"sh(#compdef drover
_drover() {
  local -a offers
  offers=(${(f)"$(command ${words[1]} __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a offers || _files
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _drover "$@"
else
  compdef _drover drover
fi
)sh";

ExitCode print_completion_script(const Invocation& invocation) {
  const std::string shell = invocation.argument(0);
  if (shell != "bash" && shell != "zsh")
    return invalid("the shell must be bash or zsh, not {}", quote(shell));
  write_raw(stdout, shell == "bash" ? kBashScript : kZshScript);
  return 0;
}

ExitCode print_manual(const Invocation&) {
  write_raw(stdout, manual_preamble() + manual_of(all_commands()));
  return hand_over_to_lifecycle({"man"});  // drover-lifecycle documents its own commands.
}

}  // namespace

Commands shell_commands() {
  return {{"completion",
           "SHELL",
           "Print the script that completes commands, flags and ids in bash or zsh",
           "",
           {},
           print_completion_script,
           false},
          {"man", "", "Print the man page, in roff", "", {}, print_manual, false}};
}

}  // namespace drover::cli
