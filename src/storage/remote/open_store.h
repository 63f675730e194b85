#pragma once

#include <functional>
#include <memory>
#include <string>

#include "storage/remote/object_store.h"
#include "storage/remote/retrier.h"

namespace hermod::storage {

/// Gives the value of an environment variable, or "".
using Variables = std::function<std::string(const char* name)>;

std::string process_variable(const char* name);

/// The store that `--storage` names: s3://, webhdfs://, swebhdfs:// or file://. Credentials come
/// from the variables alone. Makes no request. Throws kBadRequest, and quotes no secret.
std::unique_ptr<ObjectStore> open_store(std::string text,
                                        const Variables& variables = process_variable,
                                        const Patience& patience = {});

}  // namespace hermod::storage
