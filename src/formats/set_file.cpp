#include "formats/set_file.h"

#include <re2/re2.h>

#include <algorithm>

#include "formats/manifest/yaml.h"

namespace drover::formats {
namespace {

Result<SetFile> accept_documents(const hcl::Source& source, const std::vector<Document>& documents,
                                 const SetContext& context) {
  SetFile file;
  Strings errors;
  for (const Document& document : documents) {
    Acceptance accepted = accept_manifest(document.value, context);
    const auto offset_of = [&](const model::Problem& problem) {
      return std::min(document.spot.offset_of(problem.path), source.text.size());
    };
    std::ranges::sort(accepted.errors, {}, [&](const model::Problem& error) {
      return std::tuple(offset_of(error), error.path, error.message);
    });
    for (const model::Problem& error : accepted.errors) {
      if (errors.size() < model::Place::kMaxProblems)
        errors.push_back(hcl::describe({&source, offset_of(error), offset_of(error)},
                                       text_of_manifest_problem(error)));
    }
    for (const model::Problem& warning : accepted.warnings) {
      const std::string_view before = std::string_view(source.text).substr(0, offset_of(warning));
      if (file.warnings.size() < model::Place::kMaxProblems)
        file.warnings.push_back(fmt::format("{}:{}: {}", source.name,
                                            std::ranges::count(before, '\n') + 1,
                                            text_of_manifest_problem(warning)));
    }
    std::ranges::move(accepted.sets, std::back_inserter(file.sets));
  }
  if (!errors.empty()) return invalid("{}", join(errors, "\n"));
  if (file.sets.empty()) return invalid("{}: error: there is no JobSet or Job in it", source.name);
  if (file.sets.size() > kMaxDocuments)
    return invalid("{}: error: a file has a limit of {} sets", source.name, kMaxDocuments);
  return file;
}

}  // namespace

bool is_hcl_set(std::string_view name, std::string_view text) {
  static const RE2 kBlock(R"((?m)^job(set)?[ \t]+"[^"\n]*"[ \t]*\{)");
  return name.ends_with(".hcl") || name.ends_with(".nomad") ||
         RE2::PartialMatch(clean_text(text), kBlock);
}

Result<SetFile> read_sets(std::string name, std::string_view text, const SetContext& context) {
  const hcl::Source source(name, text);
  if (!is_hcl_set(name, text)) return accept_documents(source, TRY(read_yaml(source)), context);
  return accept_documents(source, {{TRY(read_hcl_set(std::move(name), text, {}, context)), {}}},
                          context);
}

}  // namespace drover::formats
