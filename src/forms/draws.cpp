// Left to vectorise Philox by itself, GCC spends more on shuffles than on products. So each word here has the
// low half of 64 bits, where the CPU's wide product takes it, and the high halves are ignored.
#include "forms/draws.hpp"

#include "furrow/launch.hpp"

namespace furrow::forms {
namespace {

using detail::CpuStreams;

struct TwoLanes {
  using Wide = u64 __attribute__((vector_size(16)));
  using Narrow = u32 __attribute__((vector_size(8)));

  static void multiply(Wide& words, const Wide& by) { words = (words & 0xffffffff) * by; }
};

#ifdef __x86_64__
struct FourLanes {
  using Wide = u64 __attribute__((vector_size(32)));
  using Narrow = u32 __attribute__((vector_size(16)));

  __attribute__((target("avx2"))) static void multiply(Wide& words, const Wide& by) {
    asm("vpmuludq %2, %1, %0" : "=x"(words) : "x"(words), "xm"(by));
  }
};

struct EightLanes {
  using Wide = u64 __attribute__((vector_size(64)));
  using Narrow = u32 __attribute__((vector_size(32)));

  __attribute__((target("avx512f"))) static void multiply(Wide& words, const Wide& by) {
    asm("vpmuludq %2, %1, %0" : "=v"(words) : "v"(words), "vm"(by));
  }
};
#endif

template <class Lanes>
class Drawer {
 public:
  explicit Drawer(CpuStreams& streams) : streams_(streams) {}

  /// Two vectors at a time, since each round waits for the last.
  void draw_first(u32 count) {
    Wide samples{};
    for (u32 lane = 0; lane < width; ++lane) samples[lane] = streams_.first_sample + lane;
    for (u32 place = 0; place < count; place += 2 * width, samples += 2 * width) {
      Pair pair = {Draws{Wide{}, Wide{}, samples, samples >> 32},
                   Draws{Wide{}, Wide{}, samples + width, (samples + width) >> 32}};
      philox_of(pair);
      put(pair[0], streams_.words, place);
      put(pair[1], streams_.words, place + width);
    }
  }

  void draw_later(u32 count) {
    for (u32 place = 0; place < count; place += width) {
      Wide taken;
      Wide marks;
      memcpy(&taken, &streams_.taken.items[place], sizeof taken);
      memcpy(&marks, &streams_.marks.items[place], sizeof marks);
      const Wide samples = (marks & CpuStreams::lane_mask) + streams_.first_sample;
      const Wide behind = taken / 4;
      const Wide ahead = (taken + 3) / 4;
      Pair pair = {Draws{behind, behind >> 32, samples, samples >> 32},
                   Draws{ahead, ahead >> 32, samples, samples >> 32}};
      philox_of(pair);
      const auto is_far = (taken & 2) != 0;
      const auto is_odd = (taken & 1) != 0;
      const auto& [first, second] = pair.items;
      const Array<Wide, 5> near = {is_far ? first[2] : first[0], is_far ? first[3] : first[1],
                                   is_far ? second[0] : first[2], is_far ? second[1] : first[3],
                                   is_far ? second[2] : second[0]};
      put({is_odd ? near[1] : near[0], is_odd ? near[2] : near[1], is_odd ? near[3] : near[2],
           is_odd ? near[4] : near[3]},
          streams_.words, place);
      put(second, streams_.ahead, place);
    }
  }

 private:
  using Wide = typename Lanes::Wide;
  using Draws = Array<Wide, 4>;
  using Pair = Array<Draws, 2>;
  static constexpr u32 width = sizeof(Wide) / sizeof(u64);

  /// Turns counters into words.
  void philox_of(Pair& pair) const {
    FURROW_UNROLL
    for (u64 round = 0; round < 10; ++round) {
      FURROW_UNROLL
      for (Draws& words : pair.items) {
        Lanes::multiply(words[0], Wide{} + detail::philox_multiplier_0);
        Lanes::multiply(words[2], Wide{} + detail::philox_multiplier_1);
        words = {words[2] >> 32 ^ words[1] ^ (key_ + round * detail::philox_key_step_0), words[2],
                 words[0] >> 32 ^ words[3] ^ ((key_ >> 32) + round * detail::philox_key_step_1), words[0]};
      }
    }
  }

  static void put(const Draws& words, Array<CpuStreams::Column<u32>, 4>& columns, u32 place) {
    FURROW_UNROLL
    for (int word = 0; word < 4; ++word) {
      const auto narrow = __builtin_convertvector(words[word], typename Lanes::Narrow);
      memcpy(&columns[word].items[place], &narrow, sizeof narrow);
    }
  }

  CpuStreams& streams_;
  u64 key_ = streams_.key;
};

template <class Lanes>
void draw_with(CpuStreams& streams, u32 count, bool is_first) {
  is_first ? Drawer<Lanes>(streams).draw_first(count) : Drawer<Lanes>(streams).draw_later(count);
}

}  // namespace

void draw_for_lanes(CpuStreams& streams, u32 count, bool is_first) {
#ifdef __x86_64__
  if (detail::instruction_set() == detail::InstructionSet::avx512)
    return detail::run_avx512([&] { draw_with<EightLanes>(streams, count, is_first); });
  if (detail::instruction_set() == detail::InstructionSet::avx2)
    return detail::run_avx2([&] { draw_with<FourLanes>(streams, count, is_first); });
#endif
  draw_with<TwoLanes>(streams, count, is_first);
}

}  // namespace furrow::forms
