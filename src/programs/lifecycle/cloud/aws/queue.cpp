#include "programs/lifecycle/cloud/aws/queue.h"

namespace drover::cloud::aws {

Result<std::string> find_queue(Account& account, const std::string& name) {
  std::string url = text_at(TRY(account.sqs("GetQueueUrl", {{"QueueName", name}})), "QueueUrl");
  if (url.empty()) return unavailable("GetQueueUrl gave no URL");
  return url;
}

Result<std::vector<Message>> receive_messages(Account& account, const std::string& queue,
                                              Duration wait) {
  const Json reply = TRY(account.sqs(
      "ReceiveMessage",
      {{"QueueUrl", queue}, {"MaxNumberOfMessages", 10}, {"WaitTimeSeconds", wait / 1s}}, wait));
  std::vector<Message> messages;
  for (const Json& message : items_at(reply, "Messages"))
    messages.push_back({text_at(message, "Body"), text_at(message, "ReceiptHandle")});
  return messages;
}

Status delete_message(Account& account, const std::string& queue, const std::string& receipt) {
  TRY(account.sqs("DeleteMessage", {{"QueueUrl", queue}, {"ReceiptHandle", receipt}}));
  return {};
}

}  // namespace drover::cloud::aws
