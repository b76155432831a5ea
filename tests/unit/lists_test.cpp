// Cells that hold lists, and columns that others excuse.
#include <gtest/gtest.h>

#include <variant>

#include "furrow/error.hpp"
#include "furrow/table.hpp"

namespace {

using namespace furrow;

/// What `ask` gives for the table's first row, or the table's refusal.
template <class Answer>
std::variant<Answer, std::string> of_first_row(const std::string& text,
                                               const std::function<Answer(const Row&)>& ask,
                                               const std::vector<std::string>& constants = {}) {
  const std::vector<Column> columns = {
      {.name = "spot", .required = true, .numeric = true, .excused_by = {"name"}},
      {.name = "name"},
      {.name = "expiry"},
      {.name = "paid", .numeric = true, .is_list = true}};
  std::optional<Answer> answer;
  try {
    read_table({"t.csv", text}, columns, {}, [&](const Row& row) { answer = answer ? answer : ask(row); },
               {.constants = constants});
  } catch (const InputError& error) {
    return error.what();
  }
  return answer.value();
}

using NumberOrRefusal = std::variant<double, std::string>;

NumberOrRefusal spot_in(const std::string& text) {
  return of_first_row<double>(text, [](const Row& row) { return row.number("spot"); });
}

NumberOrRefusal part_in(const std::string& text, std::string_view part,
                        const std::vector<std::string>& constants = {}) {
  const auto read = [&](const Row& row) {
    const CellPart item(row, "paid", part);
    return row.number("paid");
  };
  return of_first_row<double>(text, read, constants);
}

TEST(CellLists, ShowTheDecimalMark) {
  for (const std::string list : {"2027-03-15:1,25", "0,5:7", "1 2,5", "1|2,5%", "\"1;2,5\"", "1 : 2,5"})
    EXPECT_EQ(spot_in("spot;paid\n18.500;" + list), NumberOrRefusal(18500.0)) << list;
  for (const std::string list : {"0.5:7", "15.03.2027:1.25", "1.5, 2.5"})
    EXPECT_EQ(spot_in("spot;paid\n18.500;" + list), NumberOrRefusal(18.5)) << list;
  for (const std::string list : {"15.03.2027:1", "100|105", "1.5 2,5"})
    EXPECT_TRUE(std::holds_alternative<std::string>(spot_in("spot;paid\n18.500;" + list))) << list;
}

TEST(CellLists, AreReadWithTheMarkOfTheOtherCells) {
  EXPECT_EQ(part_in("spot;paid\n1,5;1:1.250", "1.250"), NumberOrRefusal(1250.0));
  EXPECT_EQ(part_in("spot;paid\n1.5;1:1.250", " 1.250"), NumberOrRefusal(1.25));
}

TEST(CellLists, ShowTheDateOrder) {
  const auto days_to_expiry = [](const std::string& list) {
    constexpr i64 new_year_2027 = 20'819;
    return std::get<i64>(of_first_row<i64>("spot,expiry,paid\n1,02/01/2027," + list, [](const Row& row) {
      return row.date("expiry") - new_year_2027;
    }));
  };
  EXPECT_EQ(days_to_expiry("01/03/2027:1;15/06/2027:1"), 1);
  EXPECT_EQ(days_to_expiry("01/03/2027 06/15/2027"), 31);
}

TEST(CellLists, CountTheirValuesInTheMedian) {
  const auto median = [](const Row& row) { return row.median("paid"); };
  EXPECT_EQ(of_first_row<double>("spot,paid\n1,100:3; 200 : 4 %\n1,1|2|-9\n1,5\n1,\n", median),
            NumberOrRefusal(2.0));
}

TEST(CellParts, NestAndThenGiveTheCellBack) {
  const auto texts = [](const Row& row) {
    std::vector<std::string_view> seen;
    {
      const CellPart pair(row, "paid", "1:2");
      {
        const CellPart value(row, "paid", "2");
        seen = {row.text("paid"), row.text("spot")};
      }
      seen.push_back(row.text("paid"));
    }
    seen.push_back(row.text("paid"));
    return seen == std::vector<std::string_view>{"2", "9", "1:2", "1:2 3:4"};
  };
  EXPECT_TRUE(std::get<bool>(of_first_row<bool>("spot,paid\n9,1:2 3:4", texts)));
}

TEST(CellParts, AreQuotedInARefusal) {
  EXPECT_EQ(part_in("spot,Paid\n1,1:x", "x"), NumberOrRefusal(R"(t.csv line 2, Paid: "x" is not a number)"));
  EXPECT_EQ(part_in("spot,paid\n1,1:", ""),
            NumberOrRefusal(R"(t.csv line 2, paid: an empty part of "1:" needs a number)"));
  EXPECT_EQ(part_in("spot,name\n1,a", "x", {"paid=1:x"}),
            NumberOrRefusal(R"(--set paid: "x" is not a number (at line 2))"));
}

TEST(RequiredColumn, MayBeMissingIfAnotherExcusesIt) {
  EXPECT_EQ(part_in("name,paid\na,1", "1"), NumberOrRefusal(1.0));
  EXPECT_EQ(part_in("expiry,paid\na,1", "1", {"name=a"}), NumberOrRefusal(1.0));
  EXPECT_NE(std::get<std::string>(part_in("expiry,paid\na,1", "1")).find("missing column spot"),
            std::string::npos);
}

TEST(CellLists, DoNotHideARowAboveTheHeader) {
  EXPECT_NE(std::get<std::string>(spot_in("1,1:2 3:4\nspot,paid\n1,1")).find("looks like a row"),
            std::string::npos);
}

}  // namespace
