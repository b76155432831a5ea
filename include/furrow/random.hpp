// Random numbers addressed by the work item, never by rank, device or thread.
#pragma once

#include "furrow/math.hpp"
#include "furrow/math_f32.hpp"

#ifndef __CUDACC_RTC__
#include "furrow/hash.hpp"
#endif

namespace furrow {

using RandomWords = Array<u32, 4>;

namespace detail {
inline constexpr u32 philox_multiplier_0 = 0xD2511F53;
inline constexpr u32 philox_multiplier_1 = 0xCD9E8D57;
inline constexpr u32 philox_key_step_0 = 0x9E3779B9;
inline constexpr u32 philox_key_step_1 = 0xBB67AE85;
}  // namespace detail

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). These are the four words that cuRAND's device
/// generator gives after curand_init(key, lane, 4 * draw).
FURROW_INLINE RandomWords philox(u64 key, u64 lane, u64 draw) {
  auto key_0 = static_cast<u32>(key);
  auto key_1 = static_cast<u32>(key >> 32);
  auto a = static_cast<u32>(draw);
  auto b = static_cast<u32>(draw >> 32);
  auto c = static_cast<u32>(lane);
  auto d = static_cast<u32>(lane >> 32);
  FURROW_UNROLL
  for (int round = 0; round < 10; ++round) {
    const u64 product_0 = wide_product(a, detail::philox_multiplier_0);
    const u64 product_1 = wide_product(c, detail::philox_multiplier_1);
    a = static_cast<u32>(product_1 >> 32) ^ b ^ key_0;
    b = static_cast<u32>(product_1);
    c = static_cast<u32>(product_0 >> 32) ^ d ^ key_1;
    d = static_cast<u32>(product_0);
    key_0 += detail::philox_key_step_0;
    key_1 += detail::philox_key_step_1;
  }
  return {a, b, c, d};
}

#ifndef __CUDACC_RTC__
/// The Philox key of the stream that `name` has under `seed`.
inline u64 stream_key(u64 seed, std::string_view name) { return Hash().add(seed).add(name).value(); }
#endif

/// (word + 1/2) / 2^32: uniform on (0, 1).
FURROW_INLINE double uniform(u32 word) {
  return bits_as<double>(bits_as<u64>(0x1p20) | word) - (0x1p20 - 0x1p-33);
}

namespace detail {

/// (the top 52 of the 64 bits + 1/2) / 2^52: uniform on (0, 1).
FURROW_INLINE double fine_uniform(u32 high, u32 low) {
  constexpr double almost_one = 1 - 0x1p-53;
#ifdef __CUDA_ARCH__
  const double u = __hiloint2double(static_cast<int>(__funnelshift_r(high, 0x3ff, 12)),
                                    static_cast<int>(__funnelshift_r(low, high, 12))) -
                   almost_one;
  __builtin_assume(is_moderate(u));  // Spares log(u) its test.
  return u;
#else
  return bits_as<double>(bits_as<u64>(1.0) | low >> 12 | u64{high} << 20) - almost_one;
#endif
}

}  // namespace detail

/// The normal whose distribution function is uniform(word), to 1e-9.
FURROW_INLINE double inverse_normal(u32 word) {
  // Over 2u - 1, it is a smooth function of this root (as in Giles, 2010), which stays below 4.64.
  const double u = uniform(word);
  const double root = sqrt_of_moderate(1e-30 - log_of_moderate(4 * u * (1 - u)));
  return (2 * u - 1) * polynomial(fma(root, 1 / 2.32, -1.0), detail::coefficients().inverse_normal);
}

/// Two independent standard normals: radius * first and radius * second. They come as factors, so that a
/// caller can scale both with one multiplication.
template <class Real>
struct NormalPair {
  Real radius;
  Real first;
  Real second;
};

namespace detail {

/// The top 40 of the 64 bits.
FURROW_INLINE double box_muller_uniform(u32 high, u32 low) {
#ifdef __CUDA_ARCH__
  // nvcc takes twice the instructions for the plain form.
  const double shifted = __hiloint2double(static_cast<int>(__byte_perm(high, 0x40b00000, 0x7643)),
                                          static_cast<int>(__byte_perm(low, high, 0x6543)));
#else
  const auto shifted = bits_as<double>(bits_as<u64>(0x1p12) | (u64{high} << 32 | low) >> 24);
#endif
  return shifted - (0x1p12 - 0x1p-41);
}

/// 22 low bits make an angle within half a quarter turn of 0, in quarter turns.
FURROW_INLINE double box_muller_angle(u64 bits) {
  return bits_as<double>(bits_as<u64>(0x1p30) | (bits & 0x3fffff)) - (0x1p30 + 0.5 - 0x1p-23);
}

/// The next two bits are the signs.
FURROW_INLINE NormalPair<double> with_signs(double radius, double first, double second, u64 bits) {
  constexpr u64 sign = u64{1} << 63;
  return {radius, bits_as<double>(bits_as<u64>(first) ^ (bits << 40 & sign)),
          bits_as<double>(bits_as<u64>(second) ^ (bits << 41 & sign))};
}

/// The Box-Muller transform. cos ± sin is √2 times the sine and cosine of the angle plus an eighth of a turn,
/// so the radius leaves √2 out.
FURROW_INLINE NormalPair<double> box_muller(double u, u64 bits) {
  const SinCos angle = sincos_reduced(box_muller_angle(bits));
  return with_signs(sqrt_of_moderate(signed_log(u, -1)), angle.cos + angle.sin, angle.cos - angle.sin, bits);
}

}  // namespace detail

/// No normal from normal_pair is larger than this: it is √(2 ln 2^41), rounded up.
inline constexpr double largest_normal = 7.55;

/// The Box-Muller transform of 64 random bits.
template <class Real>
FURROW_INLINE NormalPair<Real> normal_pair(u32 high, u32 low);

/// 40 bits make the radius and 24 the angle.
template <>
FURROW_INLINE NormalPair<double> normal_pair(u32 high, u32 low) {
  return detail::box_muller(detail::box_muller_uniform(high, low), low);
}

/// 32 bits make the radius and 23 the angle.
template <>
FURROW_INLINE NormalPair<float> normal_pair(u32 high, u32 low) {
  const float u = fma(static_cast<float>(high), 0x1p-32F, 0x1p-33F);
  const f32::SinCos angle =
      f32::sincos_within_half_turn(bits_as<float>(bits_as<u32>(1.0F) | (low & 0x7fffff)) - 1.5F);
  // A GPU's logarithm of a number near 1 may have either sign.
  return {f32::sqrt(::fabsf(f32::log2_of_moderate(u))) * 1.17741002F /* √(2 ln 2) */, angle.cos, angle.sin};
}

namespace detail {

struct Streams;

/// The logarithm of the chance of `count` under a Poisson law whose mean is 16 or more. Stirling's series,
/// in a form whose large terms do not cancel (Loader, 2000).
FURROW_INLINE double log_poisson_chance(double count, double mean) {
  if (count < 4) return count * log(mean) - mean - log(count == 3 ? 6 : greater(count, 1.0));
  const double gap = (count - mean) / mean;
  const Array<double, 6> series = {1.0 / 2, -1.0 / 6, 1.0 / 12, -1.0 / 20, 1.0 / 30, -1.0 / 42};
  const double deviance = ::fabs(gap) < 0.01 ? mean * gap * gap * polynomial(gap, series)
                                             : count * log(count / mean) - (count - mean);
  const Array<double, 4> stirling = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680};
  return -deviance - 0.5 * log(2 * pi * count) - polynomial(1 / (count * count), stirling) / count;
}

}  // namespace detail

/// The numbers of one lane, one at a time.
class Random {
 public:
  FURROW_INLINE Random(u64 key, u64 lane) : Random(key, lane, philox(key, lane, 0)) {}

  FURROW_INLINE u32 word() {
    if (words_left_ == 0) {
      draw_ahead();
      take_words();
    }
    --words_left_;
    // Shifting keeps the words in a GPU's registers, where an index would put them in memory.
    const u32 next = words_[0];
    words_ = {words_[1], words_[2], words_[3], 0};
    finer_ = next * golden_multiplier;
    return next;
  }

  /// On (0, 1), in steps of 2^-52. It takes one word, which gives its top 32 bits.
  FURROW_INLINE double uniform() {
    const u32 finer = finer_;
    return detail::fine_uniform(word(), finer);
  }

  /// Every other call takes two words. The radius has 52 bits, so the tails reach 8.57.
  FURROW_INLINE double normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    const u32 finer = finer_;
    const u32 high = word();
    const u32 low = word();
    const double u = detail::fine_uniform(high, (low & 0xff000000) | finer >> 8);
    const NormalPair<double> pair = detail::box_muller(u, low);
    spare_ = pair.radius * pair.second;
    return pair.radius * pair.first;
  }

  /// With a mean of 1.
  FURROW_INLINE double exponential() { return -log_of_moderate(uniform()); }

  /// From `low` up to but not including `high`, which must be greater. All are exactly as likely.
  FURROW_INLINE i64 integers(i64 low, i64 high) {
    const u64 last = static_cast<u64>(high) - static_cast<u64>(low) - 1;
    const u64 offset = last < 0xffffffff ? narrow_below(static_cast<u32>(last + 1)) : wide_up_to(last);
    return static_cast<i64>(static_cast<u64>(low) + offset);
  }

  /// For a mean from 0 to 1e15.
  FURROW_INLINE i64 poisson(double mean) {
    return static_cast<i64>(mean >= 16 ? poisson_by_rejection(mean) : poisson_by_inversion(mean));
  }

 private:
  friend struct detail::Streams;

  // 2^32 times the fractions of the golden ratio and of √2, made odd. The top bits of a product with either
  // are even over any interval of words.
  static constexpr u32 golden_multiplier = 0x9E3779B9;
  static constexpr u32 silver_multiplier = 0x6A09E667;

  FURROW_INLINE Random(u64 key, u64 lane, const RandomWords& first)
      : key_(key), lane_(lane), words_(first), ahead_(first), finer_(first[3] * silver_multiplier) {}

  FURROW_INLINE void draw_ahead() {
    behind_ = ahead_;
    ahead_ = philox(key_, lane_, ++draw_);
  }

  FURROW_INLINE void take_words() {
    const bool far = offset_ > 2;
    const bool even = offset_ % 2 == 0;
    const Array<u32, 5> near = {far ? behind_[3] : behind_[1], far ? ahead_[0] : behind_[2],
                                far ? ahead_[1] : behind_[3], far ? ahead_[2] : ahead_[0],
                                far ? ahead_[3] : ahead_[1]};
    words_ = {even ? near[1] : near[0], even ? near[2] : near[1], even ? near[3] : near[2],
              even ? near[4] : near[3]};
    words_left_ = 4;
  }

  /// Lemire (2019).
  FURROW_INLINE u64 narrow_below(u32 count) {
    while (true) {
      const u64 product = wide_product(word(), count);
      const auto rest = static_cast<u32>(product);
      if (rest >= count || rest >= (0 - count) % count) return product >> 32;
    }
  }

  FURROW_INLINE u64 wide_up_to(u64 last) {
    u64 mask = last;
    for (int shift = 1; shift < 64; shift *= 2) mask |= mask >> shift;
    while (true) {
      const u64 high = word();
      const u64 value = (high << 32 | word()) & mask;
      if (value <= last) return value;
    }
  }

  FURROW_INLINE double poisson_by_inversion(double mean) {
    double count = 0;
    double rest = uniform();
    // Rounding can leave `rest` above all the chances together.
    for (double chance = exp(-mean); rest > chance && chance > 1e-17; chance *= mean / ++count)
      rest -= chance;
    return count;
  }

  /// Hörmann's PTRS (1993), with his constants.
  FURROW_INLINE double poisson_by_rejection(double mean) {
    const double b = 0.931 + 2.53 * sqrt(mean);
    const double a = -0.059 + 0.02483 * b;
    const double whole_mean = ::floor(mean);
    while (true) {
      const double u = uniform() - 0.5;
      const double v = uniform();
      const double to_edge = 0.5 - ::fabs(u);
      const double count = whole_mean + ::floor((2 * a / to_edge + b) * u + (mean - whole_mean) + 0.43);
      if (to_edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return count;
      if (count < 0 || (to_edge < 0.013 && v > to_edge)) continue;
      const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (to_edge * to_edge) + b);
      if (log(height) <= detail::log_poisson_chance(count, mean)) return count;
    }
  }

  u64 key_;
  u64 lane_;
  /// The next words. They were taken from `offset_`, 1 to 4, among the eight of the last two draws. Only a
  /// stepwise function moves it from 4, and in any other the compiler drops it and those draws.
  RandomWords words_;
  RandomWords behind_{};
  RandomWords ahead_;
  u32 offset_ = 4;
  /// The bits that go below the next word's: a hash of the word before it, or at the start of the fourth.
  /// Drawing them would double the cost, and the tie shows only in joint events rarer than about 2^-60.
  u32 finer_;
  u32 words_left_ = 4;
  u64 draw_ = 0;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace furrow
