#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include "programs/fetch/fetch.h"

namespace drover::fetch {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

constexpr std::size_t kBlockSize = 65536;
constexpr int kStayInside = ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT |
                            ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS | ARCHIVE_EXTRACT_TIME;

Status check(std::int64_t code, const Archive& from, archive_entry* entry = nullptr) {
  if (code >= ARCHIVE_WARN) return {};
  const char* reason = archive_error_string(from.get());
  const char* name = entry == nullptr ? nullptr : archive_entry_pathname(entry);
  const int number = archive_errno(from.get());
  const bool is_full = number == ENOSPC || number == EDQUOT;
  return fail(is_full ? Error::Code::kUnavailable : Error::Code::kInvalid, "{}: {}{}",
              name == nullptr ? "the archive" : "the archive's entry " + quote(name),
              reason == nullptr ? "it is damaged" : reason, is_full ? ", as the disk is full" : "");
}

// Counts what is really written, since a header may lie.
class Meter {
 public:
  explicit Meter(const Rules& rules) : rules_(rules) {}

  Status count_file() {
    if (++files_ <= rules_.unpacked_files || rules_.unpacked_files == 0) return {};
    return invalid("the archive exceeds the decompression_file_count_limit of {} files",
                   rules_.unpacked_files);
  }
  Status count_bytes(std::int64_t count) {
    bytes_ += count;
    if (bytes_ <= rules_.unpacked_size || rules_.unpacked_size == 0) return {};
    return invalid("the archive exceeds the decompression_size_limit of {}",
                   format_bytes(rules_.unpacked_size));
  }

 private:
  const Rules& rules_;
  std::int64_t files_ = 0;
  std::int64_t bytes_ = 0;
};

// Copies each entry that `admit` accepts, with any changes that `admit` has made to it.
Status copy_entries(const Archive& from, const Archive& to, const Rules& rules,
                    const std::function<Result<bool>(archive_entry*)>& admit) {
  Meter meter(rules);
  std::string block(kBlockSize, '\0');
  while (true) {
    archive_entry* entry = nullptr;
    const int found = archive_read_next_header(from.get(), &entry);
    if (found == ARCHIVE_EOF) return {};
    TRY(check(found, from));
    TRY(meter.count_file());
    if (!TRY(admit(entry))) continue;
    TRY(check(archive_write_header(to.get(), entry), to, entry));
    for (la_ssize_t count = 0;
         archive_entry_filetype(entry) != AE_IFDIR && archive_entry_filetype(entry) != AE_IFLNK &&
         (count = archive_read_data(from.get(), block.data(), block.size())) != 0;) {
      TRY(check(count < 0 ? ARCHIVE_FATAL : 0, from, entry));
      TRY(meter.count_bytes(count));
      TRY(check(archive_write_data(to.get(), block.data(), count) < 0 ? ARCHIVE_FATAL : 0, to,
                entry));
    }
  }
}

bool is_plain(archive_entry* entry) {
  const auto type = archive_entry_filetype(entry);
  return type == AE_IFREG || type == AE_IFDIR || type == AE_IFLNK ||
         archive_entry_hardlink(entry) != nullptr;
}

Archive disk_writer(int options) {
  Archive disk(archive_write_disk_new(), archive_write_free);
  archive_write_disk_set_options(disk.get(), kStayInside | options);
  return disk;
}

Result<bool> admit_download(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  if (name == nullptr) return invalid("the archive has an entry whose name cannot be read");
  if (!is_plain(entry))
    return invalid("the archive's entry {} is a device, a socket or a pipe", quote(name));
  const mode_t least = archive_entry_filetype(entry) == AE_IFDIR ? 0700 : 0600;
  archive_entry_set_perm(entry, (archive_entry_perm(entry) & 0777U) | least);
  return true;
}

}  // namespace

bool is_only_compressed(std::string_view type) { return !type.starts_with('t') && type != "zip"; }

Status extract(const os::Path& archive, std::string_view type, const os::Path& destination,
               const Rules& rules) {
  const Archive from(archive_read_new(), archive_read_free);
  for (const auto allow : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                           archive_read_support_filter_xz, archive_read_support_filter_zstd})
    allow(from.get());
  if (is_only_compressed(type)) {
    archive_read_support_format_raw(from.get());
  } else {
    if (type == "zip") {
      archive_read_support_format_zip_seekable(from.get());
    } else {
      archive_read_support_format_tar(from.get());
    }
  }
  TRY(check(archive_read_open_filename(from.get(), archive.c_str(), kBlockSize), from));
  const Archive to = disk_writer(0);
  if (is_only_compressed(type)) {
    if (archive_filter_count(from.get()) < 2)
      return invalid("the file is not compressed as {}", type);
    TRY(copy_entries(from, to, rules, [&](archive_entry* entry) -> Result<bool> {
      archive_entry_set_pathname(entry, destination.c_str());
      return true;
    }));
    return check(archive_write_close(to.get()), to);
  }
  // libarchive keeps entries inside the working directory.
  if (mkdir(destination.c_str(), 0755) != 0 || chdir(destination.c_str()) != 0)
    return os::system_error(destination.native());
  TRY(copy_entries(from, to, rules, admit_download));
  TRY(check(archive_write_close(to.get()), to));
  return fchdir(kFolderFd) == 0 ? Status() : os::system_error("fchdir");
}

Status pack_disk(const Strings& paths) {
  const Archive to(archive_write_new(), archive_write_free);
  archive_write_set_format_pax(to.get());
  TRY(check(archive_write_open_fd(to.get(), kStreamFd), to));
  for (const std::string& path : paths) {
    if (!is_directory(std::filesystem::symlink_status(path))) continue;
    const Archive from(archive_read_disk_new(), archive_read_free);
    archive_read_disk_set_symlink_physical(from.get());
    TRY(check(archive_read_disk_open(from.get(), path.c_str()), from));
    TRY(copy_entries(from, to, {}, [&](archive_entry* entry) -> Result<bool> {
      archive_read_disk_descend(from.get());
      return is_plain(entry);
    }));
  }
  return check(archive_write_close(to.get()), to);
}

Status unpack_disk() {
  const Archive from(archive_read_new(), archive_read_free);
  archive_read_support_format_tar(from.get());
  TRY(check(archive_read_open_fd(from.get(), kStreamFd, kBlockSize), from));
  const Archive to = disk_writer(ARCHIVE_EXTRACT_PERM | ARCHIVE_EXTRACT_SPARSE |
                                 (geteuid() == 0 ? ARCHIVE_EXTRACT_OWNER : 0));
  TRY(copy_entries(from, to, {},
                   [](archive_entry* entry) -> Result<bool> { return is_plain(entry); }));
  TRY(check(archive_write_close(to.get()), to));
  TRY(os::read_all(kStreamFd, kBlockSize, "the archive"));  // Consume the archive's padding.
  return {};
}

}  // namespace drover::fetch
