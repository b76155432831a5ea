// A list of types, and a variant of them that a kernel can read.
#pragma once

#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow::jobs::price {

template <class... Kind>
class OneOf {
 public:
  OneOf() = default;

  template <class One>
  explicit OneOf(const One& one) : place_(place_of<One>) {
    static_assert((std::is_same_v<One, Kind> || ...) && std::is_trivially_copyable_v<One>);
    new (storage_.items) One(one);
  }

  /// The kind at `place` in the list, with no terms yet.
  static OneOf blank(u32 place) {
    OneOf one;
    one.place_ = place;
    return one;
  }

  template <class One>
  static constexpr u32 place_of = [] {
    u32 place = 0;
    static_cast<void>(((std::is_same_v<One, Kind> || (++place, false)) || ...));
    return place;
  }();

  [[nodiscard]] FURROW_INLINE u32 place() const { return place_; }
  template <class One>
  [[nodiscard]] FURROW_INLINE bool is() const {
    return place_ == place_of<One>;
  }
  template <class One>
  [[nodiscard]] FURROW_INLINE const One& as() const {
    return *reinterpret_cast<const One*>(storage_.items);
  }

  /// Returns work(what it holds).
  template <class Work>
  auto visit(const Work& work) const {
    return visit_among<Kind...>(work);
  }
  /// The same, in a kernel.
  template <class Work>
  FURROW_INLINE auto choose(const Work& work) const {
    return choose_among<Kind...>(work);
  }

  static std::vector<std::string_view> names() { return {Kind::name...}; }
  static std::vector<std::vector<std::string>> columns() { return {Kind::columns()...}; }

 private:
  template <class First, class... Rest, class Work>
  auto visit_among(const Work& work) const {
    if constexpr (sizeof...(Rest) > 0) {
      if (!is<First>()) return visit_among<Rest...>(work);
    }
    return work(as<First>());
  }

  template <class First, class... Rest, class Work>
  FURROW_INLINE auto choose_among(const Work& work) const {
    if constexpr (sizeof...(Rest) > 0) {
      if (!is<First>()) return choose_among<Rest...>(work);
    }
    return work(as<First>());
  }

  static constexpr int size = [] {
    std::size_t most = 0;
    ((most = greater(most, sizeof(Kind))), ...);
    return static_cast<int>(most);
  }();

  alignas(double) Array<unsigned char, size> storage_{};
  u32 place_ = 0;
};

}  // namespace furrow::jobs::price
