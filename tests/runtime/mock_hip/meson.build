# It has the name that jitfft tries first, and a folder to itself.
mock_hip = shared_library(
  'amdhip64',
  'hip.c',
  soversion: 7,
  c_args: '-D__HIP_PLATFORM_AMD__',
  include_directories: private_includes,
  link_with: mock_cuda,
)
