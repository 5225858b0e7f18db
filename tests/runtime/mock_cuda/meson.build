# It has a folder to itself, so that only the tests that ask for it find it.
mock_cuda = shared_library(
  'cuda',
  'device.c',
  'streams.c',
  soversion: 1,
  include_directories: private_includes,
  dependencies: [cuda_headers, system_libraries],
)
