#pragma once

// The contract between the agent and drover-fetch. drover-fetch is a separate program so that a
// download can be killed at any moment, and so that the agent links neither libcurl nor libarchive.

#include "base/time.h"
#include "model/storage.h"

namespace drover::fetch {

// The descriptors that drover-fetch starts with.
constexpr int kRequestFd = 0;  // A Request, in JSON.
// A socket for the Answer. drover-fetch exits at once if the agent closes it.
constexpr int kLineFd = 3;
constexpr int kFolderFd = 4;  // The folder that drover-fetch works in.
constexpr int kStreamFd = 5;  // The archive of a kPack or a kUnpack.

// The name, in its folder, of the file or folder that a download leaves for the destination.
constexpr const char* kResult = "result";

struct Rules {  // A limit of 0 is none.
  Duration http_time{};
  Duration git_time{};
  std::int64_t download_size = 0;
  std::int64_t unpacked_size = 0;
  std::int64_t unpacked_files = 0;
  bool allow_link_local = false;
  bool allow_local_files = false;
  Duration s3_time{};
  Duration gcs_time{};
  Strings passed_variables{};  // Which of the agent's cloud credentials a download may use.
};
DESCRIBE(Rules, http_time, git_time, download_size, unpacked_size, unpacked_files, allow_link_local,
         allow_local_files, s3_time, gcs_time, passed_variables)

constexpr const char* kDownload = "download";
// Lists the servers that a `provider=aws` entry names. Its keys are the artifact's options.
constexpr const char* kDiscover = "discover";
constexpr const char* kPack = "pack";      // Packs an ephemeral disk for another node.
constexpr const char* kUnpack = "unpack";  // Unpacks such a disk, keeping owners and modes.

struct Request {
  std::string verb;
  model::Artifact artifact{};
  Rules rules{};
  int user = -1;  // The owner of the downloaded files.
  int group = -1;
  Strings paths{};  // The paths to pack.
};
DESCRIBE(Request, verb, artifact, rules, user, group, paths)

struct Answer {
  std::string error;  // Empty on success.
  bool may_pass = false;
  Strings results{};
};
DESCRIBE(Answer, error, may_pass, results)

}  // namespace drover::fetch
