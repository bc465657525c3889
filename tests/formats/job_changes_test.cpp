#include "formats/job_changes.h"

#include <gmock/gmock.h>

#include "base/reflect.h"
#include "formats/drivers/registry.h"
#include "formats/job_file.h"
#include "formats/job_json.h"
#include "formats/job_schema.h"
#include "model/features.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::ElementsAre;

using ::testing::IsEmpty;

model::Job parsed_job(const std::string& in_group, const std::string& in_task = "") {
  const std::string text = fmt::format(
      "job \"j\" {{\ngroup \"g\" {{\n{}\ntask \"t\" {{\ndriver = \"raw_exec\"\nconfig {{ command = "
      "\"x\" "
      "}}\n{}\n}}\n}}\n}}",
      in_group, in_task);
  return formats::accept_job(formats::read_hcl_job("job", text, {}).value().job).value();
}

TEST(JobChanges, ReplaceTheAllocationUnlessTheSchemaSaysOtherwise) {
  const model::Job plain = parsed_job("network {\nport \"a\" {}\n}");
  const auto keeps = [&](const std::string& in_group, const std::string& in_task) {
    return formats::same_work(plain,
                              parsed_job("network {\nport \"a\" {}\n}\n" + in_group, in_task), "g");
  };
  EXPECT_TRUE(keeps("count = 3", "kill_timeout = \"9s\""));
  EXPECT_FALSE(keeps("", "env { A = 1 }"));
  EXPECT_FALSE(keeps("meta { a = 1 }", ""));
  // A released node would refuse an order to change this in place.
  const auto with_mbits = [](int mbits) {
    return parsed_job("", fmt::format("resources {{\nnetwork {{ mbits = {} }}\n}}", mbits));
  };
  EXPECT_FALSE(formats::same_work(with_mbits(100), with_mbits(10), "g"));

  model::Job changed = plain;
  std::string& mode = changed.task_groups.edit()[0].networks[0].mode;
  mode = "host";  // That is what no mode means.
  EXPECT_TRUE(formats::same_work(plain, changed, "g"));
  mode = "bridge";
  EXPECT_FALSE(formats::same_work(plain, changed, "g"));
}

TEST(JobChanges, OlderSpellingsAreTheSameJob) {
  EXPECT_TRUE(parsed_job("max_client_disconnect = \"1h\"") ==
              parsed_job("disconnect { lost_after = \"1h\" }"));
  EXPECT_TRUE(parsed_job("stop_after_client_disconnect = \"1h\"") ==
              parsed_job("disconnect { stop_on_client_after = \"1h\" }"));
}

TEST(Drivers, AnUnknownNameStandsForNoOther) {
  EXPECT_NE(formats::find_driver("raw_exec"), nullptr);
  EXPECT_EQ(formats::find_driver("raw-exec"), nullptr);
  EXPECT_EQ(formats::find_driver(""), nullptr);
}

TEST(JobChanges, OnlyAKeyThatIsUsedNeedsItsFeature) {
  model::Job job = parsed_job("");
  EXPECT_THAT(formats::features_needed(job, job.task_groups[0]), IsEmpty());
  job.task_groups.edit()[0].volumes["v"].permitted_volumes = Strings{};
  EXPECT_THAT(formats::features_needed(job, job.task_groups[0]),
              ElementsAre(model::kChecksVolumeRights));
}

// Adds the path of each member below `T` that the schema gives no feature.
template <class T>
void add_ungated(const formats::Field* block, const std::string& path, Strings& paths) {
  if constexpr (Described<T>) {
    boost::mp11::mp_for_each<MembersOf<T>>([&](auto member) {
      const std::string key = reflect::key_for(member.name, reflect::Keys::kNomad);
      const formats::Field* field = formats::field_of(block, key);
      if (field != nullptr && !field->feature.empty()) return;
      paths.push_back(path + key);
      add_ungated<std::remove_cvref_t<decltype(std::declval<T>().*member.pointer)>>(
          field, path + key + ".", paths);
    });
  } else if constexpr (kIs<T, std::map>) {
    add_ungated<typename T::mapped_type>(block, path, paths);
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::vector>) {
    add_ungated<typename T::value_type>(block, path, paths);
  } else if constexpr (kIs<T, SharedList>) {
    add_ungated<model::Group>(block, path, paths);
  }
}

// An older node would skip a new key, and run the job without it.
TEST(JobChanges, EachNewKeyNamesTheFeatureThatItNeeds) {
  Strings paths;
  add_ungated<model::Job>(&formats::job_block(), "", paths);
  const Strings known = split(read(data("keys_for_any_node.txt")), "\n");
  for (const std::string& path : paths) {
    EXPECT_EQ(std::ranges::count(known, path), 1)
        << path
        << " needs .needs(FEATURE) in the schema, or a line in keys_for_any_node.txt if only "
           "servers read it";
  }
}

}  // namespace
}  // namespace drover::testing
