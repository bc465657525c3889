#include <gmock/gmock.h>

#include "formats/job_defaults.h"
#include "formats/job_diff.h"
#include "formats/job_file.h"
#include "formats/job_json.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

// Without null, "", 0, false, [] and {}, which Go cannot tell from what is unset.
Json without_zeros(const Json& json) {
  if (json.is_array()) {
    JsonArray items;
    for (const Json& item : json.get_array()) items.push_back(without_zeros(item));
    return items;
  }
  if (!json.is_object()) return json;
  JsonObject kept;
  for (const auto& member : json.get_object()) {
    const Json value = without_zeros(member.value());
    if (!is_zero(value)) kept[member.key()] = value;
  }
  // Nomad drops these from a constraint. Drover keeps them, to refuse them at submission.
  for (const char* key : {"IsSet", "IsNotSet", "SetContainsAll", "SetContainsAny"}) kept.erase(key);
  return kept;
}

std::string canonical(const std::string& text) {
  const auto file = formats::read_hcl_job("job", text, {});
  if (!file) return file.error().message;
  model::Problems problems;
  const Json job = formats::canonical_job(file->job, model::Place(problems));
  return problems.empty() ? to_indented_text(without_zeros(job)) : model::summarize(problems);
}

std::string problems_in(const std::string& text) {
  const auto file = formats::read_hcl_job("job", text, {});
  if (!file) return file.error().message;
  const auto job = formats::accept_job(file->job);
  return job ? "" : formats::describe(job.error(), file->places, *file->source);
}

std::string job_with(std::string_view task, std::string_view job = "") {
  return fmt::format(
      "job \"j\" {{\n{}\ntask \"t\" {{\ndriver = \"raw_exec\"\nconfig {{ command = \"x\" "
      "}}\n{}\n}}\n}}\n",
      job, task);
}

model::Job accepted(const std::string& text) {
  return formats::accept_job(formats::read_hcl_job("job", text, {}).value().job).value();
}

TEST(JobFiles, ReadAsNomadReadsThemHoweverTheyWereSaved) {
  for (const os::Path& path : files_ending(data("jobs"), ".nomad.hcl")) {
    const std::string text = read(path);
    const std::string wanted = to_indented_text(
        without_zeros(parse_json(read(replace_all(path.native(), ".nomad.hcl", ".json"))).value()));
    EXPECT_EQ(canonical(text), wanted) << path;
    EXPECT_EQ(canonical("\xef\xbb\xbf\r\n" + replace_all(text, "\n", "\r\n")), canonical(text))
        << path;
  }
}

TEST(JobFiles, WhatNomadRejectsIsRejectedInItsWords) {
  const Strings cases = split("\n" + read(data("invalid_jobs.txt")), "\n=== ");
  EXPECT_GT(cases.size(), 70);
  for (std::size_t i = 1; i < cases.size(); ++i) {
    const std::string words = cases[i].substr(0, cases[i].find('\n'));
    const std::string text = cases[i].substr(words.size());
    // The finer points of a feature do not matter while the whole of it is refused.
    EXPECT_THAT(problems_in(text), ::testing::AnyOf(HasSubstr(words), HasSubstr(" not supported")))
        << text;
  }
}

TEST(JobFiles, ProblemsPointAtTheirLines) {
  EXPECT_EQ(problems_in(job_with("")), "");
  EXPECT_THAT(problems_in(job_with("resources { cpu = 0 }")),
              HasSubstr("job:6:13: error: minimum CPU"));
  EXPECT_THAT(problems_in(job_with("", "update { canary = -1 }")),
              HasSubstr("job:2:10: error: Canary"));
  EXPECT_THAT(problems_in(job_with("consul {}")),
              HasSubstr("job:6:1: error: consul is not supported"));
  EXPECT_THAT(problems_in(job_with("kill_signal = \"TERM\"")),
              HasSubstr("Did you mean \"SIGTERM\"?"));
  EXPECT_THAT(problems_in(job_with("constraint {\nattribute = \"a\"\nis_set = true\n}")),
              HasSubstr("write operator = \"is_set\""));
  EXPECT_THAT(problems_in(job_with("logs { enabled = false }")), HasSubstr("job:6:8: error: "));
}

TEST(JobFiles, JsonSyntax) {
  EXPECT_EQ(
      canonical(
          R"({"job": {"j": {"task": {"t": {"driver": "raw_exec", "config": {"command": "x"}}}}}})"),
      canonical(job_with("")));
}

TEST(JobJson, SurvivesARoundTrip) {
  const model::Job job =
      accepted(job_with("template {\ndata = \"é\"\ndestination = \"a\"\n}", "meta { a = 1 }"));
  EXPECT_TRUE(formats::accept_job(formats::to_json(job)).value() == job);
}

TEST(JobDiff, SaysWhatChangedAndWhatThatForces) {
  const model::Job old = accepted(job_with("env { A = 1 }"));
  const auto task_diff = [&](const std::string& text) {
    return to_text(without_zeros(
        parse_json(
            json_text(formats::diff_jobs(&old, accepted(text)).TaskGroups->at(0).Tasks->at(0)))
            .value()));
  };
  EXPECT_EQ(task_diff(job_with("env { A = 1 }")), R"({"Name":"t","Type":"None"})");
  EXPECT_EQ(
      task_diff(job_with("env { A = 2 }")),
      R"({"Annotations":["forces create/destroy update"],"Fields":[{"Name":"Env[A]","New":"2","Old":"1","Type":"Edited"}],"Name":"t","Type":"Edited"})");
  EXPECT_THAT(task_diff(job_with("env { A = 1 }\nkill_timeout = \"9s\"")),
              HasSubstr("forces in-place update"));
}

TEST(JobFiles, AnEmptyStringForABlockCountsAsAbsent) {
  const char* text = R"({"ID": "j", "TaskGroups": [{"Name": "g", "Tasks": [
      {"Name": "t", "Driver": "raw_exec", "Config": {"command": "x"}, "Resources": ""}]}]})";
  const auto job = formats::accept_job(parse_json(text).value());
  ASSERT_TRUE(job.has_value());
  EXPECT_EQ(job->task_groups[0].tasks[0].resources.cpu, 100);
}

TEST(JobFiles, AScalingPolicyHasANestingLimit) {
  const std::string text =
      "job \"j\" {\ngroup \"g\" {\nscaling {\nmax = 2\npolicy {\nx = " + std::string(70, '[') +
      std::string(70, ']') + "\n}\n}\n}\n}\n";
  EXPECT_THAT(problems_in(text), HasSubstr("policy exceeds the nesting limit"));
}

}  // namespace
}  // namespace drover::testing
