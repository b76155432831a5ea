// The loops of a grid, shared among a warp's members or put in a CPU's vectors. Either way each node sees the
// same arithmetic. Each returns when all the members can see what it wrote.
#pragma once

#include "furrow/kernel.hpp"

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define FURROW_INDEPENDENT_TURNS _Pragma("GCC ivdep")
#else
#define FURROW_INDEPENDENT_TURNS
#endif

namespace furrow::jobs::price::implicit {

FURROW_INLINE void meet() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

/// The members do not meet after this one.
template <class Work>
FURROW_INLINE void share_turns(int count, const Work& work) {
  FURROW_INDEPENDENT_TURNS
  for (auto turn = static_cast<int>(Warp::member()); turn < count; turn += int{Warp::size}) work(turn);
}

/// No turn may read what another writes.
template <class Work>
FURROW_INLINE void for_each_turn(int count, const Work& work) {
  share_turns(count, work);
  meet();
}

/// A link of a chain.
struct Link {
  double own;
  double weight;  ///< Of what the link before carries.
};

/// Runs `chains` recurrences: carried = write(chain, link, read(chain, link), carried), from 0. A read may not
/// depend on its own sweep's writes. `spare` has room for a figure for each chain.
template <class Read, class Write>
FURROW_INLINE void sweep(int chains, int links, double* spare, const Read& read, const Write& write) {
  if (!on_gpu && chains > 1) {
    share_turns(chains, [&](int chain) { spare[chain] = 0; });
    for (int link = 0; link < links; ++link) {
      share_turns(chains,
                  [&](int chain) { spare[chain] = write(chain, link, read(chain, link), spare[chain]); });
    }
    return;
  }
  // Reading ahead hides the wait for a GPU's memory.
  constexpr int ahead = 4;
  for (auto chain = static_cast<int>(Warp::member()); chain < chains; chain += int{Warp::size}) {
    double carried = 0;
    for (int first = 0; first < links; first += ahead) {
      Array<Link, ahead> given;
      FURROW_UNROLL
      for (int link = 0; link < ahead; ++link) given[link] = read(chain, lesser(first + link, links - 1));
      FURROW_UNROLL
      for (int link = 0; link < ahead; ++link) {
        if (first + link < links) carried = write(chain, first + link, given[link], carried);
      }
    }
  }
  meet();
}

}  // namespace furrow::jobs::price::implicit
