#include "model/constraint.h"

#include <gtest/gtest.h>

namespace drover::model {
namespace {

bool holds_on(const Node& node, const std::string& op, const std::string& wanted) {
  std::size_t cost = 0;
  return compile({"${meta.key}", op, wanted}, cost)(node, cost);
}

bool holds(const std::string& value, const std::string& op, const std::string& wanted) {
  return holds_on({.meta = {{"key", value}}}, op, wanted);
}

TEST(Constraints, CompareNumbersAsNumbers) {
  EXPECT_TRUE(holds("10", ">", "9"));
  EXPECT_FALSE(holds("10a", ">", "9a"));
  EXPECT_TRUE(holds("2", "<=", "2.0"));
}

TEST(Constraints, Sets) {
  EXPECT_TRUE(holds("a, b", "set_contains", "b,a"));
  EXPECT_FALSE(holds("a, b", "set_contains", "b,c"));
  EXPECT_TRUE(holds("a, b", "set_contains_any", "b,c"));
}

TEST(Constraints, Versions) {
  EXPECT_TRUE(holds("1.10.2", "version", ">= 1.9, < 2"));
  EXPECT_TRUE(holds("1.10.2", "version", "~> 1.9"));
  EXPECT_FALSE(holds("1.10.2", "version", "~> 1.9.0"));
  EXPECT_FALSE(holds("1.3.0-beta.1", "version", ">= 1.0"));
  EXPECT_TRUE(holds("1.3.0-beta.1", "semver", ">= 1.0.0"));
  EXPECT_TRUE(holds("1.3.0-beta.2", "semver", "< 1.3.0-beta.10"));
}

TEST(Constraints, AMissingPropertyOnlyDiffers) {
  for (const char* op : {"=", "<", "regexp", "is_set"}) EXPECT_FALSE(holds_on({}, op, "x")) << op;
  for (const char* op : {"!=", "is_not_set"}) EXPECT_TRUE(holds_on({}, op, "x")) << op;
}

TEST(Wildcards, MatchAnyRun) {
  EXPECT_TRUE(matches_wildcard("eu-*-a*", "eu-west-a"));
  EXPECT_FALSE(matches_wildcard("ab*bc", "abc"));
}

}  // namespace
}  // namespace drover::model
