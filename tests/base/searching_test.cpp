#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/find_piece.h"
#include "base/row_list.h"

namespace hermod {
namespace {

TEST(FindPiece, AgreesWithTheStandardLibrary) {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const unsigned letters = 2 + random() % 5;
    const auto text_of = [&](std::size_t size) {
      std::string text(size, ' ');
      for (char& letter : text) {
        letter = "ab\377\0cd"[random() % letters];
      }
      return text;
    };
    const std::string text = text_of(random() % 200);
    const std::string piece = round % 2 == 0
                                  ? text_of(random() % 9)
                                  : text.substr(random() % (text.size() + 1), random() % 30);
    ASSERT_EQ(find_piece(text, piece), text.find(piece)) << "round " << round;
  }
}

TEST(ListRowsWhere, ListsThoseThatPassAtAnyDensity) {
  std::mt19937 random(1);
  for (std::uint32_t count = 0; count < 300; ++count) {
    const unsigned percent = std::array{0, 2, 50, 100}[random() % 4];
    std::vector<bool> passes;
    std::vector<std::uint32_t> expected;
    for (std::uint32_t row = 0; row < count; ++row) {
      passes.push_back(random() % 100 < percent);
      if (passes.back()) {
        expected.push_back(row);
      }
    }
    Buffer<std::uint32_t> rows;
    list_rows_where(
        count, [&](std::size_t row) -> bool { return passes[row]; }, rows);
    ASSERT_EQ(std::vector(rows.begin(), rows.end()), expected);
    list_flagged_rows(std::vector<std::uint8_t>(passes.begin(), passes.end()), 0, rows);
    ASSERT_EQ(std::vector(rows.begin(), rows.end()), expected);
  }
}

}  // namespace
}  // namespace hermod
