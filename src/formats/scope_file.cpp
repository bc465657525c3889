#include "formats/scope_file.h"

#include "formats/decode.h"
#include "lang/hcl/parse.h"

namespace drover::formats {
namespace {

Result<Json> read_file(std::string name, std::string_view text, const Schema& schema) {
  const hcl::Source source(std::move(name), text);
  hcl::Budget budget;
  try {
    return Decoder(true).body(hcl::parse_file(source, hcl::Dialect::kLegacy), schema, {&budget});
  } catch (const hcl::Diagnostic& diagnostic) {
    return invalid("{}", diagnostic.render());
  }
}

}  // namespace

// Keys read with anything() are passed on unchecked, for the server to refuse.
Result<Json> read_namespace_file(std::string name, std::string_view content) {
  return read_file(
      std::move(name), content,
      {text("name").required(), text("description"), text_map("meta"), anything("quota"),
       anything("capabilities"), anything("node_pool_config").as("NodePoolConfiguration"),
       anything("vault").as("VaultConfiguration"), anything("consul").as("ConsulConfiguration")});
}

Result<Json> read_node_pool_file(std::string name, std::string_view content) {
  const Json file =
      TRY(read_file(name, content,
                    {block("node_pool", {text("description"), text_map("meta"),
                                         anything("node_identity_ttl").as("NodeIdentityTTL"),
                                         anything("scheduler_config").as("SchedulerConfiguration")})
                         .labelled()}));
  if (!at(file, "NodePool").is_object()) return invalid("{} has no node_pool block", name);
  return at(file, "NodePool");
}

Result<Json> read_variable_file(std::string name, std::string_view content) {
  return read_file(std::move(name), content,
                   {text("namespace"), text("path"), text_map("items"), anything("modify_index"),
                    anything("create_index"), anything("create_time"), anything("modify_time")});
}

}  // namespace drover::formats
