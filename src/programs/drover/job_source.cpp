#include "programs/drover/job_source.h"

#include "formats/job_json.h"
#include "io/net/http_server.h"
#include "io/os/files.h"
#include "io/os/system.h"

namespace drover::cli {
namespace {

Result<formats::JobInputs> inputs_for(const Invocation& invocation, const os::Path& directory) {
  constexpr std::string_view kPrefix = "NOMAD_VAR_";
  std::error_code ignored;
  formats::JobInputs inputs{.variables = TRY(invocation.pairs("var")),
                            .file_functions = file_functions(directory),
                            .path = {{"root", directory.native()},
                                     {"cwd", std::filesystem::current_path(ignored).native()}}};
  for (const std::string& path : invocation.values("var-file"))
    inputs.variable_files.emplace_back(path, TRY(os::read_file(path)));
  for (const auto& [name, value] : os::environment()) {
    if (name.starts_with(kPrefix)) inputs.environment[name.substr(kPrefix.size())] = value;
  }
  return inputs;
}

Json submission_of(const formats::JobFile& file, const formats::JobInputs& inputs,
                   std::string_view format) {
  JsonObject flags;
  for (const auto& [name, value] : inputs.variables) flags[name] = value;
  Strings files;
  for (const auto& variables : inputs.variable_files) files.push_back(clean_text(variables.second));
  return {{"Source", file.source->text},
          {"Format", format},
          {"VariableFlags", std::move(flags)},
          {"Variables", join(files, "\n")}};
}

}  // namespace

Flags variable_flags(Flags more) {
  more.insert(more.end(), {{"var", "NAME=VALUE", "Set one of the job's variables. May repeat."},
                           {"var-file", "FILE", "Set variables from a file. May repeat."}});
  return more;
}

Flags job_file_flags(Flags more) {
  more = variable_flags(std::move(more));
  more.push_back(
      {"json", "", "The file is the API's JSON. Without this, its first character tells."});
  return more;
}

Result<SourceFile> read_source(const Invocation& invocation) {
  const std::string path = invocation.argument(0);
  const std::string name = path == "-" ? "<stdin>" : path;
  if (contains(path, "://"))
    return invalid("reading a job from a URL is not supported: pipe it to \"-\" instead");
  const std::string text = TRY(os::read_input(path, net::kMaxBodySize));
  const os::Path directory = os::Path(path).parent_path();
  return SourceFile{name, text, TRY(inputs_for(invocation, directory.empty() ? "." : directory))};
}

Result<LoadedJob> load_job(const Invocation& invocation) {
  const auto [name, text, inputs] = TRY(read_source(invocation));
  if (name.ends_with(".yaml") || name.ends_with(".yml"))
    return invalid("{} is a manifest, and not a job file: use drover jobset", name);
  const bool json = invocation.on("json") || formats::is_json_job(text);
  if (json && (invocation.given("var") || invocation.given("var-file")))
    return invalid("a JSON job has no variables to set");
  formats::JobFile file =
      TRY(json ? formats::read_json_job(name, text) : formats::read_hcl_job(name, text, inputs));
  Json submission = submission_of(file, inputs, json ? "json" : "hcl2");
  return LoadedJob{std::move(file), std::move(submission)};
}

Result<model::Job> check_job(const LoadedJob& job) {
  auto accepted = formats::accept_job(job.file.job);
  if (accepted) return *std::move(accepted);
  return invalid("{}", formats::describe(accepted.error(), job.file.places, *job.file.source));
}

}  // namespace drover::cli
