# The tools know the library through its public header alone.
tools_includes = include_directories('..')
tools_common = declare_dependency(
  link_with: static_library(
    'tools-common',
    'common/crew.c',
    'common/failure.c',
    'common/lines.c',
    'common/noise.c',
    'common/options.c',
    'common/parallel.c',
    'common/reals.c',
    'common/reference.c',
    'common/shapes.c',
    'common/timing.c',
    'common/transform.c',
    include_directories: [tools_includes, public_includes],
    dependencies: xxhash,
  ),
  include_directories: tools_includes,
  dependencies: [jitfft_dep, system_libraries],
)

subdir('command')
subdir('bench')
subdir('fusion_bench')
subdir('host_bench')
subdir('opencl_bench')
subdir('model')
