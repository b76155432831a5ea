#ifdef __CUDA_ARCH__
#include "device.hpp"
#endif
