// HashiCorp's HCL specification suite, if HCL_SPECSUITE names its folder. Each NAME.hcl has a
// NAME.t with its result or its errors, and a NAME.hcldec with the names that it may use.

#include "lang/hcl/functions.h"
#include "lang/hcl/parse.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using hcl::Value;

// Arguments become attributes, and blocks become nested objects under their type and labels.
Value::Fields flatten(const hcl::Body& body, const hcl::Scope& scope) {
  Value::Fields fields;
  for (const hcl::Attribute& attribute : body.attributes)
    fields[attribute.name] = evaluate(attribute.expression, scope);
  for (const hcl::Block& block : body.blocks) {
    Value::Fields inner = flatten(block.body, scope);
    if (!block.labels.empty()) {
      inner = {{block.labels[0], inner}};
      if (const Value* earlier = lookup(fields, block.type))
        inner.insert(earlier->fields().begin(), earlier->fields().end());
    }
    fields[block.type] = inner;
  }
  return fields;
}

const hcl::Block* find_block(const hcl::Body& body, std::string_view type) {
  const auto found = std::ranges::find(body.blocks, type, &hcl::Block::type);
  return found == body.blocks.end() ? nullptr : &*found;
}

Value decode(const hcl::Source& source, const hcl::Body& spec, hcl::Scope scope) {
  if (const hcl::Block* variables = find_block(spec, "variables"))
    scope.variables = flatten(variables->body, scope);
  const hcl::Body body = hcl::parse_file(source);
  if (const hcl::Block* object = find_block(spec, "object");
      object != nullptr && body.blocks.empty()) {
    Strings names;
    for (const hcl::Block& member : object->body.blocks) names.push_back(member.labels[0]);
    body.allow_only(names, {});
  }
  if (const hcl::Block* literal = find_block(spec, "literal")) {
    body.allow_only({}, {});
    return flatten(literal->body, scope).at("value");
  }
  const bool one_block = find_block(spec, "block") != nullptr;
  return flatten(one_block ? body.blocks.at(0).body : body, scope);
}

void check_case(const os::Path& path) {
  SCOPED_TRACE(path);
  const hcl::Source source("case", read(os::Path(path).replace_extension("hcl")));
  const hcl::Source spec("spec", read(os::Path(path).replace_extension("hcldec")));
  const hcl::Source answer_file("answer", read(path));
  const hcl::Body answer = hcl::parse_file(answer_file);
  const hcl::Block* errors = find_block(answer, "diagnostics");
  hcl::Budget budget;
  const hcl::Scope scope{&budget};
  try {
    const Value result = decode(source, hcl::parse_file(spec), scope);
    EXPECT_EQ(errors, nullptr);
    const hcl::Expression* wanted = answer.find("result");
    EXPECT_EQ(hcl::encode_json(result),
              wanted == nullptr ? "{}" : hcl::encode_json(evaluate(*wanted, scope)));
  } catch (const hcl::Diagnostic& diagnostic) {
    ASSERT_NE(errors, nullptr) << diagnostic.render();
    // Drover stops at the first error.
    const Value::Fields from =
        flatten(find_block(errors->body.blocks[0].body, "from")->body, scope);
    const std::string place =
        "case:" + from.at("line").string() + ":" + from.at("column").string() + ":";
    EXPECT_EQ(diagnostic.render().substr(0, place.size()), place);
  }
}

TEST(HclSpecSuite, EveryCase) {
  const char* folder = std::getenv("HCL_SPECSUITE");
  if (folder == nullptr) GTEST_SKIP() << "HCL_SPECSUITE is not set";
  for (const os::Path& path : files_ending(folder, ".t")) check_case(path);
}

}  // namespace
}  // namespace drover::testing
