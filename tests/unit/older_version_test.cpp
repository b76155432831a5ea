#include "run/older_version.hpp"

#include <gtest/gtest.h>

namespace {

using namespace furrow;

Definition definition_with(u64 version, const Json& inputs, const Json& config = Json::object()) {
  return {{{"name", "job"},
           {"version", version},
           {"options", Json::object()},
           {"inputs", inputs},
           {"units", "1"}},
          config,
          {}};
}

TEST(OlderVersion, IsTodaysJobWhateverItsNewInputsAre) {
  const OlderVersions older = {{.version = 1, .new_inputs = {"added", "unused"}}};
  const Definition stored = definition_with(1, {{"book", "b"}});
  const Definition today = definition_with(2, {{"added", "a"}, {"book", "b"}}, {{"added", "copy.csv"}});
  EXPECT_EQ(renamed(stored, today, older).job, today.job);
  EXPECT_EQ(renamed(stored, today, older).config, today.config);
  const Definition plain = definition_with(2, {{"book", "b"}});
  EXPECT_EQ(renamed(stored, plain, older).job, plain.job);
}

TEST(OlderVersion, IsAnotherJobIfAnyOtherInputDiffers) {
  const OlderVersions older = {{.version = 1, .new_inputs = {"added"}}};
  const Definition stored = definition_with(1, {{"book", "b"}});
  for (const Json& inputs : {Json{{"added", "a"}, {"book", "c"}}, Json{{"book", "b"}, {"market", "m"}}}) {
    const Definition today = definition_with(2, inputs);
    EXPECT_NE(describe_difference(renamed(stored, today, older), today), "") << inputs;
  }
}

}  // namespace
