project(
  'jitfft',
  'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DXXH_INLINE_ALL', language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c',
)

public_includes = include_directories('include')
private_includes = include_directories('.', 'include')
libm = cc.find_library('m')
xxhash = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)

subdir('base')
subdir('planner')
subdir('codegen')

# Everything, with its internal names in reach: the libraries and the tests are made from it.
core = static_library(
  'jitfft-core',
  base_sources + planner_sources + codegen_sources,
  include_directories: private_includes,
  dependencies: [libm, xxhash],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

subdir('tests')
