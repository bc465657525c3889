#pragma once

#include "programs/cloud/http.h"

namespace drover::cloud::aws {

struct Service {
  std::string_view name;      // The name in the service's host name and in signatures.
  std::string_view variable;  // The suffix of its AWS_ENDPOINT_URL_ variable.
  std::string_view version;
};
constexpr Service kSqs{"sqs", "SQS", ""};
constexpr Service kAutoScaling{"autoscaling", "AUTO_SCALING", "2011-01-01"};
constexpr Service kClassicBalancers{"elasticloadbalancing", "ELASTIC_LOAD_BALANCING", "2012-06-01"};
constexpr Service kTargetGroups{"elasticloadbalancing", "ELASTIC_LOAD_BALANCING_V2", "2015-12-01"};
constexpr Service kEc2{"ec2", "EC2", "2016-11-15"};
constexpr Service kS3{"s3", "S3", ""};
constexpr Service kSts{"sts", "STS", "2011-06-15"};
constexpr Service kIam{"iam", "IAM", "2010-05-08"};

// Where a region's services are.
class Region {
 public:
  static Result<Region> named(std::string name);

  // Sends every service's requests to this URL.
  void use_endpoint(std::string url) { endpoint_ = std::move(url); }

  [[nodiscard]] std::string_view partition() const;  // As in ARNs.
  [[nodiscard]] std::string signing_region(const Service& service) const;
  // An unsigned request to the service, with no body.
  [[nodiscard]] HttpRequest request_to(const Service& service) const;
  // An unsigned request for an action of the query protocol. Empty parameters are left out.
  [[nodiscard]] HttpRequest query(const Service& service, const std::string& action,
                                  StringMap parameters) const;

 private:
  std::string name_;
  std::string endpoint_;
  Tls tls_;
};

}  // namespace drover::cloud::aws
