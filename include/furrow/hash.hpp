// The 64-bit hash behind stream keys, input hashes and fingerprints. Its values are part of the stored
// format.
#pragma once

#include <string_view>

#include "furrow/portable.hpp"

namespace furrow {

class Hash {
 public:
  /// One step of SplitMix64 (Steele, Lea and Flood, 2014) from the state xor the word.
  Hash& add(u64 word) {
    u64 z = (state_ ^ word) + 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    state_ = z ^ z >> 31;
    return *this;
  }

  /// Adding 0.0 makes -0 and 0 hash alike.
  Hash& add(double number) { return add(bits_as<u64>(number + 0.0)); }

  /// The length, then the bytes as little-endian words, the last one filled with zeros.
  Hash& add(std::string_view text) {
    add(u64{text.size()});
    for (std::size_t at = 0; at < text.size(); at += sizeof(u64)) {
      u64 word = 0;
      memcpy(&word, text.data() + at, lesser(sizeof word, text.size() - at));
      add(word);
    }
    return *this;
  }

  [[nodiscard]] u64 value() const { return state_; }

 private:
  u64 state_ = 0;
};

}  // namespace furrow
