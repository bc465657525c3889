#include "io/os/directory.h"

#include <fcntl.h>

#include "support/files.h"

namespace drover::testing {
namespace {

TEST(Directory, NoPathLeadsOut) {
  const TemporaryFolder folder;
  ASSERT_TRUE(os::make_directory(folder / "inside", 0755));
  ASSERT_TRUE(os::write_file_durably(folder / "outside", "kept"));
  std::filesystem::create_symlink("..", folder / "inside/up");
  std::filesystem::create_symlink(folder / "outside", folder / "inside/link");
  const os::Directory inside = os::Directory::open(folder / "inside").value();

  for (const os::Path& path :
       {os::Path("../outside"), os::Path("up/outside"), folder / "outside"}) {
    EXPECT_EQ(inside.open_file(path, O_RDONLY).error().code, Error::Code::kForbidden) << path;
    EXPECT_FALSE(inside.write_file(path, "changed", 0644, {})) << path;
  }
  EXPECT_TRUE(inside.write_file("link", "changed", 0644, {}));
  EXPECT_TRUE(os::remove_tree(folder / "inside"));
  EXPECT_EQ(read(folder / "outside"), "kept");
}

}  // namespace
}  // namespace drover::testing
