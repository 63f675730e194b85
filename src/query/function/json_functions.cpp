#include <simdjson.h>

#include "base/conversion.h"
#include "base/error.h"
#include "query/expression/build.h"
#include "query/function/call.h"
#include "query/function/lists.h"

namespace hermod::query {
namespace {

using Element = simdjson::dom::element;

/// A way into a document: `$.a."b.c"[0][#-1]`, the pointer `/a/0`, one key, or one index.
class JsonPath {
 public:
  explicit JsonPath(const Value& path) {
    const std::string& text = path.as_string();
    if (path.type() == Type::kBigint) {
      steps_.push_back({.index = path.slot()});
    } else if (text.starts_with('$')) {
      for (std::string_view rest = std::string_view(text).substr(1); !rest.empty();) {
        steps_.push_back(take_step(rest, text));
      }
    } else if (text.starts_with('/')) {
      pointer_ = text;
    } else {
      steps_.push_back({.key = text});
    }
  }

  std::optional<Element> follow(Element root) const {
    simdjson::simdjson_result<Element> at = root.at_pointer(pointer_);
    for (const Step& step : steps_) {
      at = step.index ? item_of(at, *step.index) : at.at_key(step.key);
    }
    Element found;
    return at.get(found) == simdjson::SUCCESS ? std::optional(found) : std::nullopt;
  }

 private:
  struct Step {
    std::string key;
    /// From the end if negative.
    std::optional<std::int64_t> index;
  };

  static simdjson::simdjson_result<Element> item_of(const simdjson::simdjson_result<Element>& list,
                                                    std::int64_t index) {
    simdjson::dom::array items;
    if (list.get(items) != simdjson::SUCCESS) {
      return simdjson::INCORRECT_TYPE;
    }
    return items.at(index < 0 ? items.size() + index : index);
  }

  static Step take_step(std::string_view& rest, std::string_view whole) {
    const auto take_until = [&rest](std::size_t skipped, std::string_view ends) {
      rest.remove_prefix(skipped);
      const std::string_view taken = rest.substr(0, rest.find_first_of(ends));
      rest.remove_prefix(taken.size());
      return taken;
    };
    const auto take_closer = [&rest] {
      const bool closed = !rest.empty();
      rest.remove_prefix(closed ? 1 : 0);
      return closed;
    };
    if (rest.starts_with(".\"")) {
      if (const std::string_view key = take_until(2, "\""); take_closer()) {
        return {.key = std::string(key)};
      }
    } else if (rest.starts_with('.')) {
      if (const std::string_view key = take_until(1, ".["); !key.empty() && key != "*") {
        return {.key = std::string(key)};
      }
    } else if (rest.starts_with('[')) {
      const auto index = parse_bigint(take_until(rest.starts_with("[#-") ? 2 : 1, "]"));
      if (index && take_closer()) {
        return {.index = index};
      }
    }
    fail(ErrorCode::kInvalidValue, "{} is not a JSON path; write it as '$.items[0].name'",
         quoted_excerpt(whole));
  }

  std::string pointer_;
  std::vector<Step> steps_;
};

/// Valid until this thread parses another.
std::optional<Element> parse_json(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  Element root;
  const bool parsed =
      !text.empty() && parser.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS;
  return parsed ? std::optional(root) : std::nullopt;
}

/// Writes a row of the result, and returns false for NULL.
using Extractor = bool (*)(Element found, Vector& result, std::size_t row);

Vector extract(const Vector& documents, const JsonPath& path, Type type, Extractor extractor) {
  Vector result = Vector::repeated(Value::null(type), documents.size());
  for (std::size_t row = 0; row < documents.size(); ++row) {
    if (documents.is_null(row)) {
      continue;
    }
    const std::optional<Element> root = parse_json(documents.string_at(row));
    if (!root) {
      fail(ErrorCode::kInvalidValue, "{} is not JSON; skip such rows with json_valid()",
           quoted_excerpt(documents.string_at(row)));
    }
    const std::optional<Element> found = path.follow(*root);
    result.mutable_nulls()[row] = found && extractor(*found, result, row) ? 0 : 1;
  }
  return result;
}

template <Type kType, Extractor kExtractor>
ExpressionPtr bind_extractor(Call& call) {
  call.convert(0, Type::kVarchar).default_to(1, Value::string("$"));
  const Type path_type = call.type_of(1) == Type::kBigint ? Type::kBigint : Type::kVarchar;
  return call.computed_by(kType,
                          [path = JsonPath(call.constant(1, path_type))](Arguments arguments) {
                            return extract(arguments[0], path, kType, kExtractor);
                          });
}

bool write_json(Element found, Vector& result, std::size_t row) {
  set_string(result, row, simdjson::minify(found));
  return true;
}

/// A string has no quotes, and null is nothing.
std::optional<std::string> text_of(Element value) {
  switch (value.type()) {
    case simdjson::dom::element_type::NULL_VALUE:
      return std::nullopt;
    case simdjson::dom::element_type::STRING:
      return std::string(value.get_string().value_unsafe());
    case simdjson::dom::element_type::DOUBLE:
      return to_text(Value::real(value.get_double().value_unsafe()));
    default:
      return simdjson::minify(value);
  }
}

bool write_string(Element found, Vector& result, std::size_t row) {
  const std::optional<std::string> text = text_of(found);
  set_string(result, row, text ? std::string_view(*text) : "");
  return text.has_value();
}

bool write_keys(Element found, Vector& result, std::size_t row) {
  std::string text;
  ListWriter keys(text);
  if (simdjson::dom::object fields; found.get(fields) == simdjson::SUCCESS) {
    for (const auto field : fields) {
      keys.add_string(field.key);
    }
  }
  set_string(result, row, text);
  return true;
}

ExpressionPtr bind_keys(Call& call) {
  return bind_extractor<Type::kVarchar, write_keys>(call.giving(Refinement::kList));
}

ExpressionPtr bind_exists(Call& call) {
  const ExpressionPtr found = make_not(make_is_null(make_call("json_extract", call.arguments())));
  return make_case({make_is_null(call.argument(0)), make_constant(Value()), found});
}

void quote_json(std::string& out, std::string_view text) {
  append_json_string(text, out);
}

ExpressionPtr bind_to_json(Call& call) {
  const ExpressionPtr value = call.argument(0);
  ExpressionPtr text = is_string(value->type) ? value : make_cast(value, Type::kVarchar);
  if (value->refinement == Refinement::kList || value->type == Type::kBigint ||
      value->type == Type::kBoolean) {
    return text;
  }
  call.arguments() = {text};
  const ExpressionPtr quoted = call.each_row(quote_json);
  return value->type == Type::kDouble ? make_case({make_call("isfinite", {value}), text, quoted})
                                      : quoted;
}

bool write_array_length(Element found, Vector& result, std::size_t row) {
  const std::size_t size = found.is_array() ? found.get_array().value_unsafe().size() : 0;
  result.mutable_values<std::int64_t>()[row] = static_cast<std::int64_t>(size);
  return true;
}

bool is_json(std::string_view text) noexcept {
  return parse_json(text).has_value();
}

constexpr Function kJsonFunctions[] = {
    {"json_extract_string json_extract_path_text", "json, path",
     "The value at a constant path (`$.a[0]`, `/a/0`, a key or an index) as text; also "
     "`json ->> path`.",
     R"(json_extract_string('[1, {"b": "x"}]', '$[1].b'))", "x",
     bind_extractor<Type::kVarchar, write_string>},
    {"json_extract", "json, path", "The same as JSON; also `json -> path`.",
     R"(json_extract('{"a": ["x", 2]}', 'a'))", R"(["x",2])",
     bind_extractor<Type::kVarchar, write_json>},
    {"json_array_length array_length", "json[, path]", "How many items an array has.",
     "json_array_length('[1, 2, 3]')", "3", bind_extractor<Type::kBigint, write_array_length>},
    {"json_keys", "json[, path]", "A list of an object's keys.", R"(json_keys('{"a": 1, "b": 2}'))",
     R"(["a","b"])", bind_keys},
    {"json_exists", "json, path", "Whether anything is there.",
     R"(json_exists('{"a": null}', 'a'))", "true", bind_exists},
    {"to_json", "value", "The value as JSON.", "to_json('a')", R"("a")", bind_to_json},
    {"json_valid", "text", "Whether the text is JSON. The others raise an error if it is not.",
     "json_valid('{')", "false", per_row<is_json>},
};

}  // namespace

std::vector<std::optional<std::string>> items_of_list(std::string_view list) {
  const std::optional<Element> root = parse_json(list);
  simdjson::dom::array array;
  if (!root || root->get(array) != simdjson::SUCCESS) {
    fail(ErrorCode::kInvalidValue,
         "{} is not a list, which is a JSON array; to take text apart, use string_split() or "
         "substring()",
         quoted_excerpt(list));
  }
  std::vector<std::optional<std::string>> items;
  for (const Element item : array) {
    items.push_back(text_of(item));
  }
  return items;
}

FunctionGroup json_functions() {
  return {"JSON", kJsonFunctions};
}

}  // namespace hermod::query
