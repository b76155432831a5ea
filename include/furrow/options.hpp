// A job declares its options, and reads them as typed values.
#pragma once

#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "furrow/value.hpp"
#include "furrow/view.hpp"

namespace furrow {

struct Option {
  enum class Kind {
    value,
    flag,
    list,  ///< Several values.
    file,  ///< Rank 0 reads it, every rank gets its bytes, and the run directory keeps a copy.
  };
  enum class Role {
    defining,   ///< Part of the job's fingerprint.
    size,       ///< The same, but a stored run can grow to a larger one. See Job::growth_from.
    reading,    ///< Says how to read an input. Kept in job.json, but only the parsed input is fingerprinted.
    shorthand,  ///< Another way to give an option, which the job resolves with Options::set. Never stored.
  };

  std::string name;           ///< Without dashes.
  char letter = 0;            ///< For a short form, such as -n.
  std::string alias{};        ///< Another long name.
  std::string placeholder{};  ///< As in --paths N.
  std::string help{};
  std::string fallback{};  ///< The default, as a user would type it. A flag or a file has none.
  Kind kind = Kind::value;
  Role role = Role::defining;
  std::vector<std::string> excludes{};  ///< Options that cannot be given together with this one.
  bool copied = true;  ///< False for a large file: the run directory then keeps its path, not a copy.
};

struct InputFile {
  std::string name;  ///< For messages.
  std::string bytes;
};

/// A table of numbers, where a kernel can read it.
template <int Columns>
using Rows = View<Array<double, Columns>>;

template <int Columns>
using IntegerRows = View<Array<i64, Columns>>;

class Device;

/// The options as they were given. Reading one checks it, and makes its value part of the job's identity. One
/// that is given and never read counts as it was typed.
class Options {
 public:
  using Given = std::map<std::string, std::vector<std::string>, std::less<>>;
  using Files = std::map<std::string, InputFile, std::less<>>;

  Options(std::vector<Option> declared, Given given, const Files& files);

  [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }

  bool flag(std::string_view name);
  /// 1000000, 1e6, 2^32 or 0x100, read exactly.
  u64 count(std::string_view name, u64 least = 0, u64 most = std::numeric_limits<u64>::max());
  i64 integer(std::string_view name, i64 least, i64 most);
  std::vector<i64> integers(std::string_view name);
  /// A signed or an unsigned 64-bit number, as its bits.
  u64 seed(std::string_view name);
  double real(std::string_view name, double least, double most);
  std::vector<double> reals(std::string_view name, double least, double most);
  /// In days from 1970-01-01.
  i64 date(std::string_view name);
  /// A length of time, in seconds.
  double duration(std::string_view name);
  std::string choice(std::string_view name, const std::vector<std::string>& choices);
  /// Some of the choices, or "all", in the order of `choices`.
  std::vector<std::string> some_of(std::string_view name, const std::vector<std::string>& choices);
  std::string text(std::string_view name);
  std::vector<std::string> list(std::string_view name);
  /// Its bytes are part of the job's identity, unless set_input_hash gets a hash of what the job parsed.
  [[nodiscard]] const InputFile& file(std::string_view name) const;

  /// The named columns of the CSV file that the option gives, parsed and hashed. No row lacks a number, and a
  /// whole number that a double would round is refused.
  template <class... Name>
  Rows<sizeof...(Name)> table(std::string_view name, const Name&... columns) {
    return view_of<Array<double, sizeof...(Name)>>(table_bytes(name, {columns...}, Cells::reals));
  }

  /// The same for whole numbers, read exactly. One from 2^63 to 2^64 - 1 keeps its bits: cast it to u64.
  template <class... Name>
  IntegerRows<sizeof...(Name)> integer_table(std::string_view name, const Name&... columns) {
    return view_of<Array<i64, sizeof...(Name)>>(table_bytes(name, {columns...}, Cells::integers));
  }

  /// A View of a copy of `values`, such as a std::vector, which may be a temporary. They are part of the
  /// job's identity, so each call of `make` must give the same ones.
  template <class Range>
  auto array(const Range& values) {
    using T = std::remove_cvref_t<decltype(*std::data(values))>;
    static_assert(std::is_trivially_copyable_v<T>, "options.array copies its values to a device as bytes");
    static_assert(alignof(T) <= alignof(Block));
    Kept copy = keep(std::as_bytes(std::span<const T>(std::data(values), std::size(values))));
#if __has_builtin(__builtin_clear_padding)
    // What lies between a struct's members is arbitrary, and must not reach the hash.
    for (std::size_t index = 0; index < std::size(values); ++index)
      __builtin_clear_padding(reinterpret_cast<T*>(copy.blocks->data()) + index);
#endif
    return view_of<T>(array_bytes(copy));
  }

  /// The same, in rows of `columns` values.
  template <class Range>
  auto matrix(const Range& values, u64 columns) {
    using T = std::remove_cvref_t<decltype(*std::data(values))>;
    const u64 rows = whole_rows(std::size(values), columns);
    return Matrix<T>{array(values).first, rows, columns};
  }

  /// A copy for Job::load. It gives the same values, with the tables and arrays in the device's memory.
  [[nodiscard]] Options on(Device& device) const;
  /// What `on` was given. Null while the job is being made.
  [[nodiscard]] Device* device() const { return device_; }

  /// The count `total`, or else the product of the two shorthand counts.
  u64 count_or_product(std::string_view total, std::string_view left, std::string_view right, u64 least,
                       u64 most);

  /// As if the user had typed that value for the option, which has not been read since.
  void give(std::string_view name, std::string text);
  /// As if the option had been neither given nor read.
  void forget(std::string_view name);

  /// Gives an option its resolved value.
  void set(std::string_view name, Value value);
  void set_input_hash(std::string_view name, u64 hash);

  /// Throws an InputError that quotes the option.
  [[noreturn]] void refuse(std::string_view name, std::string_view why) const;

  [[nodiscard]] const std::map<std::string, Value, std::less<>>& resolved() const { return resolved_; }
  [[nodiscard]] const std::map<std::string, u64, std::less<>>& input_hashes() const { return input_hashes_; }
  [[nodiscard]] const Option& declaration(std::string_view name) const;
  [[nodiscard]] const std::vector<Option>& declarations() const { return declared_; }

 private:
  enum class Cells { reals, integers };
  /// Aligned as a GPU's allocations are.
  struct alignas(256) Block {
    Array<std::byte, 256> bytes;
  };
  /// Bytes that stay where they are while any copy of the options lives.
  struct Kept {
    std::shared_ptr<std::vector<Block>> blocks;
    std::span<const std::byte> bytes;
  };

  template <class T>
  static View<T> view_of(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  [[nodiscard]] const std::string& typed(std::string_view name) const;
  /// A list's values or its default, split at commas too.
  [[nodiscard]] std::vector<std::string> words(std::string_view name) const;
  u64 whole_rows(u64 values, u64 columns);
  static Kept keep(std::span<const std::byte> bytes);
  std::span<const std::byte> table_bytes(std::string_view name, const std::vector<std::string>& columns,
                                         Cells cells);
  std::span<const std::byte> array_bytes(const Kept& copy);
  [[nodiscard]] std::span<const std::byte> for_kernels(const Kept& kept) const;

  std::vector<Option> declared_;
  Given given_;
  const Files& files_;
  std::map<std::string, Value, std::less<>> resolved_;
  std::map<std::string, u64, std::less<>> input_hashes_;
  std::map<std::pair<std::vector<std::string>, Cells>, Kept> tables_;
  std::map<u64, Kept> arrays_;  ///< By the hash of their bytes.
  Device* device_ = nullptr;
};

/// "--paths" or "-n".
std::string flag_for(const Option& option);

}  // namespace furrow
