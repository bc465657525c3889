#pragma once

#include "programs/cloud/aws/account.h"

namespace drover::cloud::aws {

struct Message {
  std::string body;
  std::string receipt;
};

Result<std::string> find_queue(Account& account, const std::string& name);  // Its URL.
Result<std::vector<Message>> receive_messages(Account& account, const std::string& queue,
                                              Duration wait);
Status delete_message(Account& account, const std::string& queue, const std::string& receipt);

}  // namespace drover::cloud::aws
