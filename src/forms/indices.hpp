// The indices that a search or a ranking tries: a range, or a list.
#pragma once

#include "furrow/form.hpp"

namespace furrow::forms {

class Indices {
 public:
  /// `has_file`: whether --indices is the form's own option.
  Indices(Options& options, const IndexForm& form, bool has_file);

  [[nodiscard]] u64 count() const { return count_; }
  [[nodiscard]] u64 at(u64 item) const { return list_.empty() ? start_ + item : list_[item]; }
  /// Nothing if it is not among them. Threads share the answer.
  [[nodiscard]] std::function<std::optional<u64>(u64 index)> item_finder() const;

  /// A record holds an index xor this.
  [[nodiscard]] u64 flip() const { return is_signed_ ? u64{1} << 63 : 0; }
  [[nodiscard]] Value value_of(u64 index) const {
    return is_signed_ ? Value(static_cast<i64>(index)) : Value(index);
  }
  [[nodiscard]] FormLaunch::Indexing on(Device& device) const;

 private:
  void read_range(Options& options);
  void take_list(Options& options, std::span<const u64> given);

  bool is_signed_;
  u64 start_ = 0;
  u64 count_ = 0;
  std::vector<u64> list_;  // With no repeats, in the order given.
};

}  // namespace furrow::forms
