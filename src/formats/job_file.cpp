#include "formats/job_file.h"

#include <algorithm>

#include "formats/decode.h"
#include "formats/job_schema.h"
#include "formats/job_variables.h"
#include "lang/hcl/functions.h"
#include "lang/hcl/parse.h"

namespace drover::formats {
namespace {

hcl::Functions functions_for(const JobInputs& inputs) {
  hcl::Functions functions = hcl::standard_functions();
  functions.insert(inputs.file_functions.begin(), inputs.file_functions.end());
  const auto disabled = [](hcl::Arguments) -> hcl::Value {
    throw hcl::BadValue(
        "filesystem function disabled: a server does not read its own files for a job");
  };
  for (const char* name : {"abspath", "basename", "dirname", "file", "filebase64", "fileexists",
                           "fileset", "pathexpand"}) {
    functions.emplace(name, hcl::Function{0, hcl::Function::kAnyNumber, disabled});
  }
  return functions;
}

bool starts_as_json(std::string_view text) { return trim(clean_text(text)).starts_with('{'); }

// In HCL's JSON syntax, the top-level blocks arrive as arguments.
void turn_arguments_into_blocks(hcl::Body& file) {
  for (const hcl::Attribute& attribute : std::exchange(file.attributes, {})) {
    const int labels = attribute.name == "job" || attribute.name == "variable" ? 1 : 0;
    std::ranges::move(as_blocks(attribute, labels), std::back_inserter(file.blocks));
  }
}

const hcl::Block& only_block(const hcl::Body& file, const hcl::Source& source,
                             const std::string& type) {
  const hcl::Block* found = nullptr;
  for (const hcl::Block& block : file.blocks) {
    if (block.type != type && (block.type == "job" || block.type == "jobset"))
      throw hcl::Diagnostic(block.range,
                            fmt::format("A {0} block is for `drover {0}`.", block.type));
    if (block.type != type) continue;
    if (found != nullptr)
      throw hcl::Diagnostic(block.range, fmt::format("A file holds only one {}.", type));
    found = &block;
  }
  file.allow_only({}, {type, "variable", "variables", "locals"});
  if (found == nullptr)
    throw hcl::Diagnostic({&source, 0, 0}, fmt::format("The file has no {} block.", type));
  return *found;
}

}  // namespace

Result<JobFile> read_hcl_job(std::string name, std::string_view text, const JobInputs& inputs) {
  return read_hcl_block(std::move(name), text, inputs, job_block());
}

Result<JobFile> read_hcl_block(std::string name, std::string_view text, const JobInputs& inputs,
                               const Field& type) {
  auto source = std::make_unique<const hcl::Source>(std::move(name), text);
  const hcl::Functions functions = functions_for(inputs);
  hcl::Budget budget;
  hcl::Scope scope{.budget = &budget, .functions = &functions, .keeps_unknown = true};
  if (!inputs.path.empty()) scope.variables["path"] = inputs.path;
  JobVariables variables;
  try {
    hcl::Body file = hcl::parse_file(*source);
    const bool json_syntax = starts_as_json(text);
    if (json_syntax) turn_arguments_into_blocks(file);
    const hcl::Block& job = only_block(file, *source, type.name);
    variables.define(file, inputs, scope);
    Decoder decoder(json_syntax);
    Json json = decoder.block({job.type, job.labels, job.range, job.body, scope}, type);
    return JobFile{std::move(json), std::move(source), decoder.take_places()};
  } catch (const hcl::Diagnostic& diagnostic) {
    return invalid("{}", diagnostic.render());
  } catch (const std::runtime_error& error) {  // BadValue or LimitExceeded, with no place.
    return invalid("{}: error: {}", source->name, error.what());
  }
}

Result<JobFile> read_json_job(std::string name, std::string_view text) {
  auto source = std::make_unique<const hcl::Source>(std::move(name), text);
  const auto json = parse_json_at(source->text);
  if (!json) {
    const hcl::Range range{source.get(), json.error().offset, json.error().offset};
    return invalid("{}", hcl::describe(range, "Invalid JSON: " + json.error().message));
  }
  const Json& wrapped = at(*json, "Job");
  return JobFile{wrapped.is_object() ? wrapped : *json, std::move(source), {}};
}

bool is_json_job(std::string_view text) {
  if (!starts_as_json(text)) return false;
  const Result<Json> json = parse_json(clean_text(text));
  // HCL's JSON syntax has the job's label as the only key under "job".
  return !json || !json->get_object().contains("job") || fields_at(*json, "job").size() != 1;
}

}  // namespace drover::formats
