#pragma once

#include <memory>
#include <string>

#include "storage/remote/object_store.h"
#include "storage/remote/retrier.h"

namespace hermod::storage {

struct S3Settings {
  std::string bucket;
  /// With no '/' at either end. It may be empty.
  std::string path;
  /// Such as "http://host:9000". Empty for Amazon's.
  std::string endpoint;
  std::string region;
  std::string key;
  std::string secret;
  std::string session_token;
  std::string ca_file;
  Patience patience;
};

/// Makes no request.
std::unique_ptr<ObjectStore> open_s3(const std::string& url, const S3Settings& settings);

/// What the keys of the bucket are appended to, after a '/'.
std::string bucket_url(const S3Settings& settings);

}  // namespace hermod::storage
