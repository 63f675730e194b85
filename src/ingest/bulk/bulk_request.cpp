#include "ingest/bulk/bulk_request.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::ingest {
namespace {

/// In the order of BulkVerb.
constexpr auto kVerbs = std::to_array<std::string_view>({"index", "create", "update", "delete"});
constexpr std::size_t kMaxActionBytes = 64 << 10;

class ActionReader {
 public:
  ActionReader(BulkRequest& request, std::string_view default_table)
      : request_(request), default_table_(default_table) {}

  BulkAction read(const Record& line) {
    // Shippers repeat one action line for every document.
    if (line.text != last_.source.text) {
      last_ = parse(line);
    }
    last_.source = line;
    return last_;
  }

 private:
  [[noreturn]] static void refuse(const Record& line, std::string_view problem) {
    fail(ErrorCode::kBadRequest, "line {}: {}: {}", line.line, problem, quoted_excerpt(line.text));
  }

  BulkAction parse(const Record& line) {
    constexpr bool kCopyToPad = false;
    simdjson::dom::object action;
    simdjson::dom::object details;
    if (line.text.size() > kMaxActionBytes ||
        parser_.parse(line.text.data(), line.text.size(), kCopyToPad).get(action) ||
        action.size() != 1 || action.begin().value().get(details)) {
      refuse(line, R"(an action such as {"index":{"_index":"logs"}} was expected)");
    }
    const auto* verb = std::find(kVerbs.begin(), kVerbs.end(), action.begin().key());
    if (verb == kVerbs.end()) {
      refuse(line, "an action must be index, create, update or delete");
    }
    const std::optional<std::string> table = text_of(details, "_index", line);
    if (!table && default_table_.empty()) {
      refuse(line, "the action has no _index, and the path names none");
    }
    const std::optional<std::string> id = text_of(details, "_id", line);
    return {.verb = static_cast<BulkVerb>(verb - kVerbs.begin()),
            .table = number_of(table ? *table : default_table_),
            .id = id ? std::optional(request_.arena.copy(*id)) : std::nullopt};
  }

  static std::optional<std::string> text_of(simdjson::dom::object details, std::string_view name,
                                            const Record& line) {
    simdjson::dom::element value;
    if (details[name].get(value) || value.is_null()) {
      return std::nullopt;
    }
    if (value.is_string()) {
      return std::string(value.get_string().value_unsafe());
    }
    if (!value.is_int64()) {
      refuse(line, fmt::format("{} must be a string", name));
    }
    return std::to_string(value.get_int64().value_unsafe());
  }

  std::uint32_t number_of(std::string_view table) {
    std::vector<std::string>& tables = request_.tables;
    const std::size_t number = std::find(tables.begin(), tables.end(), table) - tables.begin();
    if (number == kMaxBulkTables) {
      fail(ErrorCode::kTooLarge, "a request may write to {} indices at most", kMaxBulkTables);
    }
    if (number == tables.size()) {
      tables.emplace_back(table);
    }
    return number;
  }

  BulkRequest& request_;
  std::string_view default_table_;
  simdjson::dom::parser parser_;
  BulkAction last_;
};

}  // namespace

std::string_view name_of(BulkVerb verb) {
  return kVerbs.at(static_cast<std::size_t>(verb));
}

BulkRequest BulkRequest::parse(std::string_view body, std::string_view default_table) {
  BulkRequest request;
  ActionReader reader(request, default_table);
  LineReader lines(body);
  while (const std::optional<Record> line = lines.next()) {
    if (request.actions.size() == kMaxBulkActions) {
      fail(ErrorCode::kTooLarge, "a request may have {} actions at most", kMaxBulkActions);
    }
    BulkAction& action = request.actions.emplace_back(reader.read(*line));
    if (action.verb == BulkVerb::kDelete) {
      continue;
    }
    const std::optional<Record> document = lines.next();
    if (!document) {
      fail(ErrorCode::kBadRequest,
           "line {}: no document follows the action; is the body cut short?", line->line);
    }
    action.source = {trimmed(document->text), document->line};
  }
  if (request.actions.empty()) {
    fail(ErrorCode::kBadRequest, "the body has no actions");
  }
  return request;
}

}  // namespace hermod::ingest
