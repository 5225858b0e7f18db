front_cache = {'JITFFT_CACHE_DIR': meson.current_build_dir() / 'cache'}
reals = files('../../tools/common/reals.c')
conformance_files = ['conformance.h', 'main.c', 'results.c', 'transforms.c', 'trial.c']

# The conformance test is written for cuFFT, and respelled as a port to muFFT would be.
respelled = []
foreach name : conformance_files + ['musa_calls.c']
  respelled += custom_target(
    name,
    input: 'conformance' / name,
    output: name,
    command: [
      find_program('sed'),
      's/cufft/mufft/g; s/CUFFT/MUFFT/g; s/cuda/musa/g; s/CUDA/MUSA/g',
      '@INPUT@',
    ],
    capture: true,
  )
endforeach
test(
  'conformance',
  executable(
    'mufft-conformance',
    respelled + reals,
    include_directories: private_includes,
    dependencies: [mufft_dep, libm],
  ),
  args: '--jitfft',
  env: front_cache,
  depends: compiler,
  suite: 'front',
  timeout: 600,
)

if have_peers
  nvidia = [cuda_headers, peer_libraries[0], system_libraries]

  # It needs a GPU: gpu/run.py runs it, as it is and under `jitfft exec`.
  conformance_sources = []
  foreach name : conformance_files + ['cuda_calls.c']
    conformance_sources += 'conformance' / name
  endforeach
  executable(
    'cufft-conformance',
    conformance_sources + reals,
    include_directories: private_includes,
    dependencies: nvidia + [cc.find_library('cudart', dirs: cuda_root / 'lib64')],
  )
endif

if have_peers and is_variable('mock_cuda')
  on_mock = executable(
    'on_mock',
    'on_mock.c',
    include_directories: private_includes,
    link_with: mock_cuda,
    dependencies: nvidia + [dependency('cmocka')],
  )
  test(
    'cufft_on_mock',
    jitfft_command,
    args: ['exec', on_mock],
    env: front_cache,
    depends: [compiler, libcuffts],
    suite: 'front',
    timeout: 300,
  )
else
  test('cufft_on_mock', skipped, args: 'it needs the CUDA toolkit', suite: 'front')
endif
