// Makes the web page's types from the API's. To write them anew, run this with DROVER_REWRITE=1.
#include <gtest/gtest.h>

#include <boost/core/demangle.hpp>

#include "agent/api/types/acl.h"
#include "agent/api/types/agents.h"
#include "agent/api/types/deployments.h"
#include "agent/api/types/exec.h"
#include "agent/api/types/files.h"
#include "agent/api/types/forecasts.h"
#include "agent/api/types/job_sets.h"
#include "agent/api/types/overview.h"
#include "agent/api/types/plans.h"
#include "agent/api/types/receipts.h"
#include "agent/api/types/scopes.h"
#include "agent/api/types/services.h"
#include "agent/api/types/sign_in.h"
#include "agent/api/types/usage.h"
#include "agent/api/types/variables.h"
#include "base/reflect.h"
#include "support/files.h"

namespace drover::testing {
namespace {

class Declarations {
 public:
  template <class... Types>
  void add() {
    (type_of<Types>(), ...);
  }

  [[nodiscard]] std::string text() const {
    std::string text =
        "// The API's answers. tests/api/page_types_test.cpp makes this from "
        "src/agent/api/types.\n\n"
        "export type Nanoseconds = number;\n/** In RFC 3339. */\nexport type DateText = string;\n";
    for (const auto& [name, declaration] : by_name_) text += "\n" + declaration;
    return text;
  }

 private:
  template <class T>
  std::string type_of() {
    if constexpr (JsonType<T> || Described<T>) {
      return declare<T>();
    } else if constexpr (kIs<T, std::optional>) {
      return type_of<typename T::value_type>() + " | null";
    } else if constexpr (kIsKeyed<T>) {
      return "Record<string, " + type_of<decltype(T::value_type::value)>() + ">";
    } else if constexpr (kIs<T, std::map>) {
      return "Record<string, " + type_of<typename T::mapped_type>() + ">";
    } else if constexpr (kIs<T, std::vector> || kIs<T, SharedList>) {
      return type_of<std::remove_cvref_t<decltype(*T().begin())>>() + "[]";
    } else if constexpr (requires { T::kWords; }) {
      return '"' + replace_all(std::string(T::kWords), "|", R"(" | ")") + '"';
    } else {
      return plain_type_of<T>();
    }
  }

  template <class T>
  static std::string plain_type_of() {
    if (std::same_as<T, DateText>) return "DateText";
    if (std::same_as<T, Duration> || std::same_as<T, Instant>) return "Nanoseconds";
    if (std::same_as<T, Json> || std::same_as<T, RawJson>) return "unknown";
    if (std::same_as<T, bool>) return "boolean";
    return std::is_arithmetic_v<T> ? "number" : "string";
  }

  // The job model's types have names that the API's also have, so theirs end in "Spec".
  template <class T>
  std::string declare() {
    std::string name =
        split(boost::core::demangle(typeid(T).name()), "::").back() + (JsonType<T> ? "" : "Spec");
    const auto [owner, is_new] = owners_.emplace(name, &typeid(T));
    EXPECT_EQ(*owner->second, typeid(T)) << name;
    if (!is_new) return name;
    std::string base;
    std::string body;
    const auto add_key = [&]<class Member, class Owner>(std::string_view key, Member Owner::*) {
      if constexpr (kIs<Member, Omittable>) {
        body += fmt::format("  {}?: {};\n", key, type_of<typename Member::value_type>());
      } else {
        body += fmt::format("  {}: {};\n", key, type_of<Member>());
      }
    };
    if constexpr (JsonType<T>) {
      using Base = T::JsonBase;
      if constexpr (JsonType<Base> || Described<Base>) base = " extends " + declare<Base>();
      T::for_each_key(add_key);
    } else {
      boost::mp11::mp_for_each<MembersOf<T>>([&](auto member) {
        add_key(reflect::key_for(member.name, reflect::Keys::kNomad), member.pointer);
      });
    }
    by_name_[name] = fmt::format("export interface {}{} {{\n{}}}\n", name, base, body);
    return name;
  }

  std::map<std::string, const std::type_info*> owners_;
  StringMap by_name_;
};

TEST(ThePagesTypes, AreThoseOfTheApi) {
  using namespace api::types;
  Declarations all;
  all.add<AgentSelf, Allocation, AllocUsage, AuthMethodStub, AuthUrl, Capabilities, CheckResult,
          ClusterMap, Deployment, Evaluation, ExchangedToken, ExecInput, ExecOutput, FileFrame,
          FileInfo, Forecast, JobReceipt, JobSet, JobStub, JobVersions, LaunchReceipt, Match,
          Members, Node, Overview, Plan, Scope, Submission, SubmittedSets, Token, Variable, Why>();
  const os::Path file = os::Path(TESTS_DIR) / "../ui/src/api/types.ts";
  if (std::getenv("DROVER_REWRITE") != nullptr)
    ASSERT_TRUE(os::write_file_durably(file, all.text()));
  EXPECT_EQ(read(file), all.text());
}

}  // namespace
}  // namespace drover::testing
