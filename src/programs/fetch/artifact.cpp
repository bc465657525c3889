// From an artifact block to the one file or folder that it stands for.

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#include "io/os/directory.h"
#include "model/artifact_source.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {
namespace {

namespace files = std::filesystem;

constexpr const char* kFetched = "fetched";
constexpr const char* kUnpacked = "unpacked";

Result<std::string> digest_of(const os::Path& path, const std::string& algorithm) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> sum(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestInit(sum.get(), EVP_get_digestbyname(algorithm.c_str())) != 1)
    return invalid("the checksum type {} is not supported", quote(algorithm));
  const os::Fd file = TRY(os::open_file(path, O_RDONLY));
  std::array<unsigned char, 65536> block{};
  for (ssize_t count = 0; (count = read(file.get(), block.data(), block.size())) > 0;)
    EVP_DigestUpdate(sum.get(), block.data(), count);
  unsigned size = 0;
  EVP_DigestFinal(sum.get(), block.data(), &size);
  return fmt::format("{:02x}", fmt::join(block.begin(), block.begin() + size, ""));
}

// From a file of lines as sha256sum writes them, or as BSD does.
Result<std::string> listed_checksum(const std::string& url, const std::string& name,
                                    const Request& request) {
  if (const Status fetched = transfer(url, "checksums", request); !fetched)
    return fail(fetched.error().code, "the checksum file: {}", fetched.error().message);
  for (const std::string& line : split(clean_text(TRY(os::read_file("checksums"))), "\n")) {
    const Strings words = split(trim(line), " ");
    if (words.size() == 4 && words[1] == "(" + name + ")") return words[3];
    if (!words[0].empty() &&
        (words.size() == 1 || os::Path(trim(words.back(), "*")).filename() == name))
      return words[0];
  }
  return invalid("the checksum file has no line for {}", quote(name));
}

Status verify(std::string checksum, const std::string& name, const Request& request) {
  static const std::map<std::size_t, std::string> kByLength{
      {32, "md5"}, {40, "sha1"}, {64, "sha256"}, {128, "sha512"}};
  if (checksum.starts_with("file:"))
    checksum = TRY(listed_checksum(checksum.substr(5), name, request));
  const Strings parts = split(ascii_lower(checksum), ":");
  const std::string* algorithm =
      parts.size() > 1 ? parts.data() : lookup(kByLength, checksum.size());
  if (algorithm == nullptr) return invalid("{} is not a checksum", quote(checksum));
  const std::string found = TRY(digest_of(kFetched, *algorithm));
  if (found == parts.back()) return {};
  return unavailable("the {} checksum did not match: expected {}, got {}", *algorithm, parts.back(),
                     found);
}

// Uses a folder, or the part of it that the source names, as the download's result.
Status take_folder(const std::string& whole, const std::string& part) {
  const os::Directory top = TRY(os::Directory::open(whole));
  os::Path chosen;
  for (const std::string& pattern : split(trim(part, "/"), "/")) {
    Strings names = top.list(chosen).value_or(Strings{});
    std::erase_if(names, [&](const std::string& name) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) != 0;
    });
    if (names.size() > 1)
      return invalid("{} must match one folder, and matches {}", quote(part), names.size());
    chosen /= names.empty() ? pattern : names[0];
  }
  const Result<os::Fd> folder = top.open_file(chosen, O_PATH | O_DIRECTORY);
  if (!folder) return invalid("it has no folder {}", quote(part));
  files::rename(TRY(os::real_path(folder->get())), kResult);
  return {};
}

Status take_only_file(const os::Path& folder) {
  std::vector<os::Path> found;
  for (const files::directory_entry& entry : files::recursive_directory_iterator(folder)) {
    if (is_regular_file(entry.symlink_status())) found.push_back(entry);
  }
  if (found.size() != 1)
    return invalid(R"(mode "file" needs an archive of one file, and this has {})", found.size());
  files::rename(found[0], kResult);
  return {};
}

Status download_file(const model::Source& source, const Request& request,
                     const std::function<Status(const os::Path&)>& get) {
  const std::string& mode = request.artifact.getter_mode;
  std::string name = os::Path(TRY(split_url(source.address)).path).filename();
  std::string type = model::archive_type(name);
  if (const std::string chosen = option_of(source, "archive"); !chosen.empty()) {
    type = model::archive_type("." + chosen);
    if (type.empty() && parse_bool(chosen) != false)
      return invalid("the archive type {} is not supported", quote(chosen));
  }
  const bool is_folder = !type.empty() && !is_only_compressed(type);
  if (!is_folder && (mode == "dir" || !source.folder.empty()))
    return invalid(R"(mode "dir" and //folder need an archive or a repository)");
  TRY(get(kFetched));
  if (const std::string checksum = option_of(source, "checksum"); !checksum.empty())
    TRY(verify(checksum, name, request));
  if (!type.empty()) TRY(extract(kFetched, type, kUnpacked, request.rules));
  if (is_folder)
    return mode == "file" ? take_only_file(kUnpacked) : take_folder(kUnpacked, source.folder);

  os::Path destination = kResult;
  if (mode != "file") {
    if (name.ends_with("." + type)) name.resize(name.size() - type.size() - 1);
    if (!option_of(source, "filename").empty()) name = option_of(source, "filename");
    if (name.empty() || name == "." || name == ".." || contains(name, "/"))
      return invalid(R"({} is no name for a file: set the filename option, or mode = "file")",
                     quote(name));
    files::create_directory(destination);
    destination /= name;
  }
  files::rename(type.empty() ? kFetched : kUnpacked, destination);
  return {};
}

Status download_from_bucket(const model::Source& source, const Request& request) {
  const Bucket bucket = TRY(source.kind == model::Source::Kind::kS3 ? open_s3(source, request)
                                                                    : open_gcs(source, request));
  const std::string& mode = request.artifact.getter_mode;
  const bool may_be_folder = mode != "file" && model::archive_type(bucket.key).empty() &&
                             !source.options.contains("archive");
  if (!may_be_folder || (mode != "dir" && !TRY(names_folder(bucket))))
    return download_file(source, request, std::bind_front(bucket.get, bucket.key));
  if (source.options.contains("checksum")) return invalid("a folder takes no checksum");
  TRY(copy_folder(bucket, kUnpacked, request.rules));
  return take_folder(kUnpacked, source.folder);
}

Status give_away(const Request& request) {
  const auto give = [&](const os::Path& path) {
    return lchown(path.c_str(), request.user, request.group) == 0 ? Status()
                                                                  : os::system_error("chown");
  };
  if (files::is_directory(kResult)) {
    for (const os::Path& path : files::recursive_directory_iterator(kResult)) TRY(give(path));
  }
  return give(kResult);
}

}  // namespace

std::string option_of(const model::Source& source, std::string_view name) {
  const std::string* value = lookup(source.options, name);
  return value == nullptr ? "" : std::string(trim(*value));
}

Status download(const Request& request) {
  const model::Source source = TRY(model::parse_source(request.artifact));
  if (source.kind == model::Source::Kind::kGit) {
    if (request.artifact.getter_mode == "file" || source.options.contains("checksum") ||
        !request.artifact.getter_headers.empty())
      return invalid(R"(a repository takes no mode "file", checksum or headers)");
    TRY(clone(source, kUnpacked, request));
    TRY(take_folder(kUnpacked, source.folder));
  } else if (source.is_in_bucket()) {
    Request plain = request;
    plain.artifact.getter_source = source.address;
    TRY(download_from_bucket(source, plain));
  } else {
    Request plain = request;
    plain.artifact.getter_source = source.address;
    TRY(download_file(source, plain,
                      [&](const os::Path& file) { return transfer(source.address, file, plain); }));
  }
  return request.user < 0 ? Status() : give_away(request);
}

}  // namespace drover::fetch
