#include <algorithm>
#include <utility>

#include "base/find_piece.h"
#include "query/expression/build.h"
#include "query/expression/characters.h"
#include "query/function/call.h"
#include "query/function/lists.h"

namespace hermod::query {
namespace {

using Text = std::string_view;

ExpressionPtr bind_list_value(Call& call) {
  std::vector<ExpressionPtr> items = {make_string(",")};
  for (const ExpressionPtr& value : call.arguments()) {
    items.push_back(make_coalesce({make_call("to_json", {value}), make_string("null")}));
  }
  const ExpressionPtr inside = call.size() == 0 ? make_string("") : make_call("concat_ws", items);
  return refined(make_call("||", {make_string("["), inside, make_string("]")}), Refinement::kList);
}

void split(std::string& out, Text text, Text separator) {
  ListWriter list(out);
  for (bool is_last = false; !is_last;) {
    const std::size_t end =
        separator.empty() ? bytes_of_characters(text, 1) : find_piece(text, separator);
    is_last = end >= text.size();
    list.add_string(text.substr(0, end));
    text.remove_prefix(is_last ? 0 : end + separator.size());
  }
}

ExpressionPtr bind_split(Call& call) {
  return call.giving(Refinement::kList).each_row(split);
}

Vector extract_items(Arguments arguments) {
  const ArgumentReader<Text> lists(arguments[0]);
  const ArgumentReader<std::int64_t> numbers(arguments[1]);
  Vector result = result_for(Type::kVarchar, arguments);
  for (std::size_t row = 0; row < result.size(); ++row) {
    const auto items = items_of_list(result.is_null(row) ? "[]" : lists[row]);
    const std::int64_t index =
        numbers[row] < 0 ? std::ssize(items) + numbers[row] : numbers[row] - 1;
    const bool exists = index >= 0 && index < std::ssize(items) && items[index];
    set_string(result, row, exists ? Text(*items[index]) : "");
    if (!exists) {
      result.mutable_nulls()[row] = 1;
    }
  }
  return result;
}

ExpressionPtr bind_extract(Call& call) {
  if (is_string(call.type_of(1)) && call.if_constant(1) != nullptr) {
    return make_call("json_extract_string", call.arguments());
  }
  call.convert(0, Type::kVarchar).convert(1, Type::kBigint);
  return call.computed_by(Type::kVarchar, extract_items);
}

ExpressionPtr bind_contains(Call& call) {
  call.arguments()[1] = make_cast(call.argument(1), Type::kVarchar);
  return call.each_row([](Text list, Text sought) {
    const auto items = items_of_list(list);
    return std::ranges::any_of(items, [&](const auto& item) { return item && *item == sought; });
  });
}

void join_items(std::string& out, Text list, Text separator) {
  Text before;
  for (const std::optional<std::string>& item : items_of_list(list)) {
    if (item) {
      out.append(std::exchange(before, separator)).append(*item);
      check_string_size(out.size());
    }
  }
}

constexpr Function kListFunctions[] = {
    {"list_value", "[value, ...]", "A list of the values; also `[a, b]`.", "[1, NULL, 3]",
     "[1,null,3]", bind_list_value},
    {"string_split str_split split string_to_array", "text, separator", "A list of the parts.",
     "string_split('a,b', ',')", R"(["a","b"])", bind_split},
    {"list_extract array_extract", "list, number",
     "One item as text, counted from 1, or from the end if negative; also `list[number]`.",
     "string_split('/api/users', '/')[-1]", "users", bind_extract},
    {"list_contains array_contains list_has", "list, value",
     "Whether an item, as text, equals the value.", R"(list_contains('["eu", 7]', 7))", "true",
     bind_contains},
    {"array_to_string", "list, separator", "Joins the items that are not NULL.",
     "array_to_string([1, 2], '-')", "1-2", per_row<join_items>},
};

}  // namespace

FunctionGroup list_functions() {
  return {"Lists", kListFunctions};
}

}  // namespace hermod::query
