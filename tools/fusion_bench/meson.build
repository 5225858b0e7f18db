# Fused plans beside cuFFT with separate kernels. It needs nvcc, and is built only when it is named.
if have_peers
  separate_kernels = custom_target(
    'separate.o',
    input: 'separate.cu',
    output: 'separate.o',
    depend_files: 'separate.h',
    command: [
      nvcc,
      ['-O3', '-std=c++17', '-arch=all-major', '-Werror=all-warnings'],
      ['-Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  executable(
    'jitfft-fusion-peers',
    ['contest.c', 'main.c', separate_kernels],
    dependencies: [tools_common, cuda_headers, peer_libraries[0], cc.find_library('cudart', dirs: cuda_root / 'lib64')],
    build_by_default: false,
  )
endif
