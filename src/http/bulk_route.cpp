#include "http/bulk_route.h"

#include <string>

#include "base/conversion.h"
#include "http/body.h"
#include "http/elasticsearch.h"
#include "http/url.h"
#include "ingest/bulk/bulk_write.h"

namespace hermod::http {
namespace {

using ingest::BulkVerb;

std::string index_in(std::string_view path) {
  path = path.substr(0, path.rfind('/'));
  return percent_decode(path.substr(path.empty() ? 0 : 1));
}

bool asks_for_refresh(const Request& request) {
  const std::string_view refresh = request.option("refresh").value_or("false");
  if (!refresh.empty() && refresh != "true" && refresh != "wait_for" && refresh != "false") {
    fail(ErrorCode::kBadRequest, "refresh must be true, wait_for or false, not {}",
         quoted_excerpt(refresh));
  }
  return refresh != "false";
}

std::string_view success_of(BulkVerb verb) {
  switch (verb) {
    case BulkVerb::kUpdate:
      return R"(,"status":200,"result":"updated")";
    case BulkVerb::kDelete:
      return R"(,"status":200,"result":"deleted")";
    default:
      return R"(,"status":201,"result":"created")";
  }
}

void append_item(const ingest::BulkRequest& bulk, const ingest::BulkAction& action,
                 const Error* failure, std::string& out) {
  out.append(R"({")").append(name_of(action.verb)).append(R"(":{"_index":)");
  append_json_string(bulk.tables[action.table], out);
  if (action.id) {
    out += R"(,"_id":)";
    append_json_string(*action.id, out);
  }
  if (failure == nullptr) {
    out += success_of(action.verb);
  } else {
    out += fmt::format(R"(,"status":{},"error":)", elasticsearch::status_of(failure->code()));
    elasticsearch::append_error(failure->code(), failure->what(), out);
  }
  out += "}}";
}

std::string json_of(const ingest::BulkRequest& bulk, const ingest::BulkOutcome& outcome,
                    Clock::duration elapsed) {
  std::string json =
      fmt::format(R"({{"errors":{},"took":{},"items":[)", outcome.has_failures(),
                  std::chrono::duration_cast<std::chrono::milliseconds>(elapsed).count());
  for (std::size_t i = 0; i < bulk.actions.size(); ++i) {
    json += i == 0 ? "" : ",";
    append_item(bulk, bulk.actions[i], outcome.failure_of(i), json);
  }
  return std::move(json) + "]}\n";
}

}  // namespace

void serve_bulk(const Exchange& exchange) {
  const Clock::time_point started = Clock::now();
  Request& request = exchange.request;
  elasticsearch::adopt_dialect(exchange.response);
  exchange.caller.require_write_access();
  const ingest::BulkOptions options = {
      .wait_until_visible = asks_for_refresh(request),
      .check_table = [&](std::string_view table) { exchange.caller.scope.require(table); }};

  const Body body = read_rows(request, exchange.backend.row_memory);
  const auto bulk = ingest::BulkRequest::parse(view_of(body.bytes), index_in(request.path()));
  const ingest::BulkOutcome outcome = ingest::write_bulk(exchange.backend.database, bulk, options);
  exchange.response.send(200, kJsonType, json_of(bulk, outcome, Clock::now() - started));
}

}  // namespace hermod::http
