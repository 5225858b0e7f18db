# On the first OpenCL device. PoCL takes most of a second for a kernel, so the samples are small.
on_opencl = {
  'JITFFT_DEVICE': 'opencl:0',
  'JITFFT_CACHE_DIR': meson.current_build_dir() / 'cache',
  'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl',
  'JITFFT_TEST_SAMPLES': '12',
}
as_opencl_test = {'suite': 'opencl', 'timeout': 600}

test(
  'interface',
  executable('interface', 'interface.c', dependencies: [fixture, opencl]),
  env: on_opencl,
  kwargs: as_opencl_test,
)

foreach target : ['opencl', 'opencl-embedded']
  variables = on_opencl + {'JITFFT_OPENCL_TARGET': target}
  descriptions = [suite_programs['transforms'], 'device_runs_any_description']
  test(target, descriptions[0], args: descriptions[1], env: variables, kwargs: as_opencl_test)
  variables += {'JITFFT_TEST_SAMPLES': '7'} # the eighth is a large one
  foreach name, arguments : {'lowering': suite_programs['lowering'], 'transforms': descriptions}
    name = '@0@ simulated @1@'.format(target, name)
    if find_program('oclgrind', required: false).found()
      test(name, find_program('simulated.sh'), args: arguments, env: variables, kwargs: as_opencl_test)
    else
      test(name, skipped, args: 'it needs oclgrind', suite: 'opencl')
    endif
  endforeach
endforeach

test(
  'fused plans',
  fusion_programs['plans'],
  args: 'device_runs_any_fusion',
  env: on_opencl + {'JITFFT_TEST_SAMPLES': '4'},
  kwargs: as_opencl_test,
)
test('expressions', fusion_programs['language'], args: 'expr*', env: on_opencl, kwargs: as_opencl_test)

foreach example : mufft_examples
  test(example.name(), example, env: on_opencl, kwargs: as_opencl_test)
endforeach

test(
  'board',
  python,
  args: ['-m', 'pytest', '-v', '-p', 'no:cacheprovider', files('test_board.py')],
  depends: board_example,
  env: on_opencl + {'JITFFT_TEST_BOARD': board_example.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'},
  kwargs: as_opencl_test,
)
