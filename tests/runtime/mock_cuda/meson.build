# It has a folder to itself, so that only the tests that ask for it find it.
mock_cuda = shared_library(
  'cuda',
  'device.c',
  'streams.c',
  soversion: 1,
  c_args: cuda_headers,
  include_directories: private_includes,
  dependencies: system_libraries,
)
