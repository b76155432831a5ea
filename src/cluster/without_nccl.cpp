// Takes the place of nccl_reducer.cpp in a build without NCCL.
#include "cluster/reducer.hpp"

namespace furrow {

std::unique_ptr<Reducer> make_nccl_reducer(Cluster& /*cluster*/, int /*gpu*/) {
  throw std::logic_error("NCCL was chosen in a build without it");
}

std::string nccl_version() { return {}; }

}  // namespace furrow
