// The tables and arrays that a user's job gets from its options.
#include <gtest/gtest.h>

#include <list>
#include <random>

#include "forms/defaults.hpp"

namespace {

using namespace furrow;

/// Has memory of its own, as a GPU does.
class CopyingDevice final : public Device {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] DeviceFacts describe() const override { return {}; }
  void wait(const Launch& /*launch*/) const override {}

  std::list<std::vector<std::byte>> memory;

 private:
  const void* upload_bytes(std::span<const std::byte> bytes) override {
    return memory.emplace_back(bytes.begin(), bytes.end()).data();
  }
  void* allocate_bytes(u64 size) override { return memory.emplace_back(size).data(); }
};

/// The options of a job on one of the forms, whose --data is a file with these bytes.
struct JobWithFile {
  explicit JobWithFile(const std::string& bytes, const Options::Given& given = {},
                       const std::vector<Option>& own = {})
      : files{{"data", {"data.csv", bytes}}}, options(declared(own), given, files) {}

  static std::vector<Option> declared(const std::vector<Option>& own) {
    JobType type{.name = "job", .options = own};
    type.options.push_back({.name = "data", .kind = Option::Kind::file});
    forms::add_table_options(type);
    return type.options;
  }

  Options::Files files;
  Options options;
};

template <class Work>
std::string refusal_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(JobTable, RefusesAWholeNumberThatADoubleWouldRound) {
  for (const std::string seed : {"9007199254740993", "-2152535657050944081", "\"9,007,199,254,740,993\""}) {
    const std::string message =
        refusal_of([&] { JobWithFile("seed\n" + seed).options.table("data", "seed"); });
    EXPECT_NE(message.find("line 2, seed"), std::string::npos) << seed;
    EXPECT_NE(message.find("options.integer_table"), std::string::npos) << seed;
  }
  JobWithFile job("x\n9007199254740994\n6.02e23\n");
  EXPECT_EQ(job.options.table("data", "x")[0][0], 9007199254740994.0);
  EXPECT_EQ(job.options.table("data", "x")[1][0], 6.02e23);
}

TEST(JobTable, ReadsAHeaderThatIsMarkedAsAComment) {
  for (const char* text :
       {"# a b c\n1 2 3\n", "# a,b,c\n1,2,3\n", "#a\tb\tc\n1\t2\t3\n", "# a b\n7 1 2\n", "#,a,b\n7,1,2\n"}) {
    JobWithFile job(text);
    const Rows<2> rows = job.options.table("data", "a", "b");
    EXPECT_EQ(std::pair(rows[0][0], rows[0][1]), std::pair(1.0, 2.0)) << text;
  }
}

TEST(JobTable, ReadsEvery64BitIntegerExactly) {
  std::mt19937_64 random(1);
  std::vector<u64> words = {0, ~u64{0}, u64{1} << 63};
  for (int bits = 0; bits < 64; ++bits) words.push_back(random() >> bits);
  std::string text = "unsigned,signed\n";
  for (const u64 word : words)
    text += std::to_string(word) + "," + std::to_string(static_cast<i64>(word)) + "\n";
  JobWithFile job(text);
  const IntegerRows<2> rows = job.options.integer_table("data", "unsigned", "signed");
  ASSERT_EQ(rows.size(), words.size());
  for (std::size_t row = 0; row < words.size(); ++row) {
    EXPECT_EQ(static_cast<u64>(rows[row][0]), words[row]);
    EXPECT_EQ(static_cast<u64>(rows[row][1]), words[row]);
  }
}

TEST(JobTable, RefusesAnIntegerThatIsNotOneOrHasLostItsDigits) {
  for (const std::string cell : {"1.5", "18446744073709551616", "-9223372036854775809", "1.23457E+18", "x"}) {
    const std::string message =
        refusal_of([&] { JobWithFile("n\n" + cell).options.integer_table("data", "n"); });
    EXPECT_NE(message.find("line 2, n"), std::string::npos) << cell;
  }
}

TEST(JobTable, TakesTheOptionsThatItsRefusalsName) {
  const std::string saved = "x;note\n1.234;caf\xe9\n";
  EXPECT_NE(refusal_of([&] { JobWithFile(saved).options.table("data", "x"); }).find("--encoding"),
            std::string::npos);
  JobWithFile job(saved, {{"encoding", {"latin1"}}, {"decimal-mark", {"comma"}}});
  EXPECT_EQ(job.options.table("data", "x")[0][0], 1234);
}

TEST(JobTable, LeavesAJobItsOwnOptionOfTheSameName) {
  JobWithFile job("x\n7\n", {{"encoding", {"gray-code"}}}, {{.name = "encoding"}});
  EXPECT_EQ(job.options.table("data", "x")[0][0], 7);
  EXPECT_EQ(job.options.text("encoding"), "gray-code");
}

TEST(JobArray, OutlivesItsValuesAndReachesTheDevice) {
  JobWithFile job("");
  const View<int> on_host = job.options.array(std::vector{1, 2, 3});
  CopyingDevice device;
  Options for_device = job.options.on(device);
  const View<int> on_device = for_device.array(std::vector{1, 2, 3});
  EXPECT_EQ(std::vector(on_host.begin(), on_host.end()), (std::vector{1, 2, 3}));
  EXPECT_EQ(std::vector(on_device.begin(), on_device.end()), (std::vector{1, 2, 3}));
  EXPECT_EQ(static_cast<const void*>(on_device.begin()), device.memory.back().data());
  EXPECT_THROW(for_device.array(std::vector{1, 2, 4}), std::logic_error);
}

TEST(JobArray, IsPartOfTheJobsIdentity) {
  const auto hashes = [](const std::vector<double>& first, const std::vector<double>& second) {
    JobWithFile job("");
    job.options.array(first);
    job.options.array(second);
    return job.options.input_hashes();
  };
  EXPECT_EQ(hashes({1, 2}, {3}), hashes({1, 2}, {3}));
  EXPECT_NE(hashes({1, 2}, {3}), hashes({1, 2}, {4}));
  EXPECT_NE(hashes({1, 2}, {3}), hashes({1}, {2, 3}));
  EXPECT_NE(hashes({1, 2}, {}), hashes({}, {1, 2}));
}

}  // namespace
