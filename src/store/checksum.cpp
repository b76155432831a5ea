#include "store/checksum.hpp"

#include <boost/crc.hpp>

#include "furrow/parallel.hpp"

namespace furrow {
namespace {

// A CRC is a polynomial over GF(2), whose top bit is the constant term.
constexpr u32 crc_polynomial = 0xEDB88320;
constexpr u32 x_to_the_8 = 1U << (31 - 8);

u32 polynomial_product(u32 a, u32 b) {
  u32 product = 0;
  for (; a != 0; a <<= 1) {
    if (a >> 31 != 0) product ^= b;
    b = b >> 1 ^ ((b & 1) != 0 ? crc_polynomial : 0);
  }
  return product;
}

/// The CRC of two texts together is the first's times x^(8 × the second's bytes), plus the second's.
u32 joined_checksum(u32 first, u32 second, u64 second_bytes) {
  for (u32 power = x_to_the_8; second_bytes != 0; second_bytes >>= 1) {
    if ((second_bytes & 1) != 0) first = polynomial_product(first, power);
    power = polynomial_product(power, power);
  }
  return first ^ second;
}

}  // namespace

u32 extend_checksum(u32 checksum, std::string_view more) {
  constexpr u64 block_bytes = 1 << 20;
  const auto sum_block = [&](u64 begin, u64 end) -> InOrder {
    boost::crc_32_type crc;
    crc.process_bytes(more.data() + begin, end - begin);
    return [&checksum, own = crc.checksum(), bytes = end - begin] {
      checksum = joined_checksum(checksum, own, bytes);
    };
  };
  for_each_block_in_order(more.size(), sum_block, block_bytes);
  return checksum;
}

}  // namespace furrow
