#pragma once

// All that the agent and drover-fetch share. That is a program of its own so that a download can be
// ended at any moment, and so that an agent carries neither libcurl nor libarchive.

#include "base/time.h"
#include "model/storage.h"

namespace drover::fetch {

// The descriptors that it starts with.
constexpr int kRequestFd = 0;  // A Request, in JSON.
constexpr int kLineFd = 3;    // A socket for its Answer. If the agent closes that, it ends at once.
constexpr int kFolderFd = 4;  // Where it works.
constexpr int kStreamFd = 5;  // The archive of a kPack or a kUnpack.

// What a download leaves in its folder: the file, or the folder, that the destination is to be.
constexpr const char* kResult = "result";

struct Rules {  // A limit of 0 is none.
  Duration http_time{};
  Duration git_time{};
  std::int64_t download_size = 0;
  std::int64_t unpacked_size = 0;
  std::int64_t unpacked_files = 0;
  bool allow_link_local = false;
  bool allow_local_files = false;
};
DESCRIBE(Rules, http_time, git_time, download_size, unpacked_size, unpacked_files, allow_link_local,
         allow_local_files)

constexpr const char* kDownload = "download";
constexpr const char* kPack = "pack";      // An ephemeral disk, for another node.
constexpr const char* kUnpack = "unpack";  // With its owners and modes.

struct Request {
  std::string verb;
  model::Artifact artifact{};
  Rules rules{};
  int user = -1;  // To give a download to.
  int group = -1;
  Strings paths{};  // To pack.
};
DESCRIBE(Request, verb, artifact, rules, user, group, paths)

struct Answer {
  std::string error;  // Empty on success.
  bool may_pass = false;
};
DESCRIBE(Answer, error, may_pass)

}  // namespace drover::fetch
