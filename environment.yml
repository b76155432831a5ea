# All that building furrow needs, without root. docs/install.md has the steps.
name: furrow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - openmpi
  - spdlog
  - cli11
  - nlohmann_json
  - libboost-devel
  - gnuplot
  - pip
  # For GPUs. Without these lines the build is for CPUs alone.
  - cuda-version >=12,<13
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-nvrtc
  - libcurand-dev
  - nccl
