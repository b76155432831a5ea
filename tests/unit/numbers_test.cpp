#include "input/numbers.hpp"

#include <gtest/gtest.h>

#include <random>

namespace {

using namespace furrow;

TEST(WholeNumber, IsReadExactlyInEverySpelling) {
  const std::vector<std::pair<const char*, u64>> cases = {{"1000000", 1000000},
                                                          {"1_000_000", 1000000},
                                                          {"1E6", 1000000},
                                                          {"2.5e3", 2500},
                                                          {"1000.0", 1000},
                                                          {"1e+06", 1000000},
                                                          {"2^32", 4294967296},
                                                          {"0x100", 256},
                                                          {"010", 10},
                                                          {"9007199254740993", 9007199254740993},
                                                          {"9.007199254740993e15", 9007199254740993},
                                                          {"18446744073709551615", ~u64{0}},
                                                          {"0e99", 0},
                                                          {"1^999999999999", 1}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(parse_whole(text).value_or(WholeNumber{true, 7}).size, value) << text;
}

TEST(WholeNumber, IsRefusedWhenItIsNotOneOrDoesNotFit) {
  for (const char* text :
       {"", "1.5", "1e-1", "2^64", "1e20", "18446744073709551616", "12k", "0x", "--1", "1,000", "nan", "."}) {
    EXPECT_FALSE(parse_whole(text)) << text;
  }
  EXPECT_EQ(parse_integer("-2^63"), std::numeric_limits<i64>::min());
  EXPECT_FALSE(parse_integer("2^63"));
}

TEST(Duration, IsReadWithUnitsOrInSlurmsForms) {
  const std::vector<std::pair<const char*, double>> cases = {
      {"0.5s", 0.5},          {"250ms", 0.25},  {"4H", 14400},     {"2d", 172800},
      {"1h30m", 5400},        {"10 min", 600},  {"1:30:00", 5400}, {"10:30", 630},
      {"2-00:00:00", 172800}, {"1-12", 129600}, {"1-0:30", 88200}};
  for (const auto& [text, seconds] : cases) EXPECT_EQ(parse_duration(text), seconds) << text;
  for (const char* text : {"", "30", "-5s", "1:2:3:4", "5 parsecs", "UNLIMITED"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

TEST(CellNumber, ReadsWhatSpreadsheetsShow) {
  EXPECT_EQ(CellNumber("7%").read('.'), 0.07);
  EXPECT_EQ(CellNumber("-0,5 %").read(','), -0.005);
  EXPECT_EQ(CellNumber("$1,234.50").read('.'), 1234.5);
  EXPECT_EQ(CellNumber("1.234,50 €").read(','), 1234.5);
  EXPECT_EQ(CellNumber("1'234.5").read('.'), 1234.5);
  EXPECT_EQ(CellNumber("(0.01)").read('.'), -0.01);
  EXPECT_EQ(CellNumber("2,5E-02").read(','), 0.025);
  for (const char* text : {"1,5", "0,125", "12,34.5", "inf", "nan", "1e999", "0x10", "1.2.3", "#N/A", "-"}) {
    EXPECT_FALSE(CellNumber(text).read('.')) << text;
  }
}

TEST(SimpleNumber, HasAnotherReadingOnlyWhereItSaysSo) {
  std::mt19937 random(1);
  int simple = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text(random() % 8, ' ');
    for (char& c : text) c = "00159..-%"[random() % 9];
    const std::optional<SimpleNumber> number = parse_simple_number(text);
    if (!number) continue;
    ++simple;
    EXPECT_EQ(CellNumber(text).read('.'), number->value) << text;
    EXPECT_EQ(CellNumber(text).read(',').value_or(number->value) != number->value, number->may_be_thousands)
        << text;
  }
  EXPECT_GT(simple, 1000);
}

}  // namespace
