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

/// Runs `chains` recurrences: carried = write(chain, link, read(chain, link), carried), from 0. A read may
/// not depend on its own sweep's writes. It hides the wait for arithmetic by taking `Together` chains at
/// once, or that for memory by reading `Ahead`.
template <int Together, int Ahead, class Read, class Write>
FURROW_INLINE void run_chains(int chains, int links, const Read& read, const Write& write) {
  for (int first = static_cast<int>(Warp::member()) * Together; first < chains;
       first += int{Warp::size} * Together) {
    Array<double, Together> carried{};
    for (int link = 0; link < links; link += Ahead) {
      FURROW_UNROLL
      for (int chain = 0; chain < Together; ++chain) {
        if (first + chain == chains) break;
        Array<decltype(read(0, 0)), Ahead> given;
        FURROW_UNROLL
        for (int next = 0; next < Ahead; ++next)
          given[next] = read(first + chain, lesser(link + next, links - 1));
        FURROW_UNROLL
        for (int next = 0; next < Ahead; ++next) {
          if (link + next < links)
            carried[chain] = write(first + chain, link + next, given[next], carried[chain]);
        }
      }
    }
  }
  meet();
}

inline constexpr int links_ahead = 4;

/// For chains that each have their links together in memory.
template <class Read, class Write>
FURROW_INLINE void sweep_apart(int chains, int links, const Read& read, const Write& write) {
  run_chains<on_gpu ? 1 : 6, on_gpu ? links_ahead : 1>(chains, links, read, write);
}

/// For chains that lie side by side. `spare` has room for a figure for each.
template <class Read, class Write>
FURROW_INLINE void sweep_abreast(int chains, int links, double* spare, const Read& read, const Write& write) {
  if (on_gpu || chains == 1) return run_chains<1, links_ahead>(chains, links, read, write);
  share_turns(chains, [&](int chain) { spare[chain] = 0; });
  for (int link = 0; link < links; ++link)
    share_turns(chains,
                [&](int chain) { spare[chain] = write(chain, link, read(chain, link), spare[chain]); });
}

}  // namespace furrow::jobs::price::implicit
