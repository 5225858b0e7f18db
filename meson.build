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
system_libraries = [libm, dependency('dl'), dependency('threads')]
# Only its header is used, so in a cross build the building machine's will do.
xxhash = dependency('libxxhash', native: true).partial_dependency(compile_args: true, includes: true)
# For programs that call OpenCL themselves. The library loads it when it is needed.
opencl = dependency('OpenCL', required: false)

subdir('base')
subdir('planner')
subdir('codegen')
subdir('cache')
subdir('runtime')

# Everything, with its internal names in reach: the libraries and the tests are made from it.
core = static_library(
  'jitfft-core',
  base_sources + planner_sources + codegen_sources + cache_sources + runtime_sources,
  c_args: '-DJITFFT_VERSION="@0@"'.format(meson.project_version()),
  include_directories: private_includes,
  dependencies: system_libraries + [xxhash],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# It is never unloaded, because its threads outlive every call.
libjitfft = shared_library(
  'jitfft',
  link_whole: core,
  link_args: '-Wl,-z,nodelete',
  dependencies: system_libraries,
  version: meson.project_version(),
  install: true,
)

# An archive shows hidden names to the linker, so this one holds one object in which they are local.
merged_object = custom_target(
  'merged.o',
  input: core,
  output: 'merged.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)
sealed_object = custom_target(
  'jitfft.o',
  input: merged_object,
  output: 'jitfft.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
)
libjitfft_static = static_library('jitfft', sealed_object, link_language: 'c', install: true)

install_headers('include/jitfft.h', 'include/jitfft_opencl.h')
import('pkgconfig').generate(
  libjitfft,
  libraries_private: ['-lm', '-ldl', '-pthread'],
  description: 'Fast Fourier transforms, compiled for their shape and device',
)
install_data('tools/jitfft-config.cmake', install_dir: get_option('libdir') / 'cmake/jitfft')
jitfft_dep = declare_dependency(link_with: libjitfft, include_directories: public_includes)
meson.override_dependency('jitfft', jitfft_dep)

subdir('runtime/front')
subdir('tools')
subdir('examples')
install_man('docs/jitfft.1')

tests = get_option('tests').disable_auto_if(meson.is_subproject())
if dependency('cmocka', required: tests).found() and dependency('fftw3l', required: tests).found()
  subdir('tests')
endif
