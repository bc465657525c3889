// Every key and function that Drover accepts must appear in a case of the comparison with Nomad.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <set>

#include "formats/drivers/registry.h"
#include "formats/job_schema.h"
#include "lang/gotemplate/functions.h"
#include "lang/hcl/functions.h"
#include "lang/hcl/parse.h"
#include "programs/drover/job_source.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::IsEmpty;

// A key is named with the block that it is in, as "restart.delay".
using KeyNames = std::set<std::string>;

os::Path parity_cases() { return os::Path(TESTS_DIR) / "parity/cases"; }

void add_accepted_keys(const std::string& block, const formats::Schema& fields, KeyNames& keys) {
  for (const formats::Field& field : fields) {
    if (!field.refusal.empty() || field.is_json_only) continue;
    keys.insert(block + "." + field.name);
    add_accepted_keys(field.name, field.fields, keys);
  }
}

// A block may also be written as an object, or as a list of them.
void add_written_keys(const std::string& block, const hcl::Expression& value, KeyNames& keys) {
  for (std::size_t i = 0; i < value.operands.size(); ++i) {
    if (value.form == hcl::Form::kTuple) add_written_keys(block, value.operands[i], keys);
    if (value.form == hcl::Form::kObject && i % 2 == 0)
      keys.insert(fmt::format("{}.{}", block, value.operands[i].range.text()));
  }
}

// A driver's `config` goes by the driver's name.
void add_written_keys(const std::string& block, const hcl::Body& body, KeyNames& keys) {
  for (const hcl::Attribute& attribute : body.attributes) {
    keys.insert(block + "." + attribute.name);
    add_written_keys(attribute.name, attribute.expression, keys);
  }
  for (const hcl::Block& inner : body.blocks) {
    const bool is_dynamic = inner.type == "dynamic";
    std::string type = is_dynamic ? inner.labels.at(0) : inner.type;
    keys.insert(join({block, type}, "."));
    if (const hcl::Expression* driver = body.find("driver"); driver != nullptr && type == "config")
      type = trim(driver->range.text(), "\"");
    const auto content = std::ranges::find(inner.body.blocks, "content", &hcl::Block::type);
    add_written_keys(type, is_dynamic ? content->body : inner.body, keys);
  }
}

// Those of `names` that are no word in any match of `pattern`, in the cases of `area`.
Strings never_called(Strings names, const std::string& area, const RE2& pattern) {
  static const RE2 kWord(R"((\w+))");
  std::set<std::string> words;
  for (const std::string suffix : {".hcl", ".tmpl", ".txt"}) {
    for (const os::Path& file : files_ending(parity_cases(), suffix)) {
      if (!file.native().starts_with((parity_cases() / area).native())) continue;
      const std::string text = read(file);
      re2::StringPiece rest(text);
      for (re2::StringPiece match; RE2::FindAndConsume(&rest, pattern, &match);) {
        for (std::string word; RE2::FindAndConsume(&match, kWord, &word);) words.insert(word);
      }
    }
  }
  std::erase_if(names, [&](const std::string& name) { return words.contains(name); });
  return names;
}

TEST(Parity, EachKeyOfAJobAndOfADriverHasACase) {
  KeyNames accepted;
  add_accepted_keys("job", formats::job_block().fields, accepted);
  for (const formats::DriverTraits& driver : formats::all_drivers()) {
    if (driver.is_built) add_accepted_keys(std::string(driver.name), driver.task_keys, accepted);
  }
  KeyNames written;
  for (const os::Path& file : files_ending(parity_cases(), ".nomad.hcl")) {
    const hcl::Source source(file, read(file));
    add_written_keys("", hcl::parse_file(source), written);
  }
  std::erase_if(accepted, [&](const std::string& key) { return written.contains(key); });
  EXPECT_EQ(join({accepted.begin(), accepted.end()}, " "), "");
}

TEST(Parity, EachFunctionOfAJobFileHasACase) {
  hcl::Functions all = hcl::standard_functions();
  all.merge(cli::file_functions("."));
  EXPECT_THAT(never_called(keys_of(all), "hcl", RE2(R"((\w+)\()")), IsEmpty());
}

TEST(Parity, EachFunctionOfATemplateHasACase) {
  Strings names = gotemplate::function_names(gotemplate::Dialect::kTask);
  std::erase(names, "jobSetHosts");  // Nomad has no job sets.
  const RE2 action(R"(\{\{(.*?)\}\})");
  EXPECT_THAT(never_called(never_called(names, "templates", action), "vault", action), IsEmpty());
}

}  // namespace
}  // namespace drover::testing
