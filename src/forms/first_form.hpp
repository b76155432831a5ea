// The first version of monte_carlo and search, whose units were all of the largest size. Each is a run of
// today's units, and the tallies are today's.
#pragma once

#include "furrow/job.hpp"

namespace furrow::forms {

/// Makes `type` a job of today's form, which opens the runs of the first.
inline void set_form_version(JobType& type) {
  type.form_version = 2;
  type.older_versions.push_back({.version = type.version, .form_version = 1});
}

template <class Units>
class FirstForm final : public Migration {
 public:
  /// `items_in` tells how many items a tally holds.
  FirstForm(u64 items, u64 tally_words, bool is_exact, std::function<u64(const u64*)> items_in)
      : items_(items), tally_words_(tally_words), is_exact_(is_exact), items_in_(std::move(items_in)) {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {old_units()}, .tally_words = static_cast<int>(tally_words_)};
  }

  [[nodiscard]] u64 convert(std::size_t /*group*/, const u64* old, u64* tally) const override {
    std::copy_n(old, tally_words_, tally);
    return blocks_for(items_in_(old), Units::largest);
  }

  [[nodiscard]] u64 unit_now(u64 old) const override {
    return old == old_units() ? Units::units_for(items_) : Units::unit_of(old * Units::largest);
  }

  [[nodiscard]] bool is_exact() const override { return is_exact_; }

 private:
  [[nodiscard]] u64 old_units() const { return blocks_for(items_, Units::largest); }

  u64 items_;
  u64 tally_words_;
  bool is_exact_;
  std::function<u64(const u64*)> items_in_;
};

}  // namespace furrow::forms
