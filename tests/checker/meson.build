# The interpreter, the checker and the suites that rest on them.
checker_dependencies = [dependency('fftw3l'), dependency('threads'), libm]
checker = declare_dependency(
  link_with: [
    static_library(
      'checker',
      files(
        '../interpreter/arithmetic.c',
        '../interpreter/control.c',
        '../interpreter/interpreter.c',
        '../interpreter/memory.c',
        '../interpreter/traffic.c',
        'campaign.c',
        'checker.c',
        'devices.c',
        'draw.c',
        'reference.c',
        'runners.c',
        'side.c',
      ),
      include_directories: private_includes,
      dependencies: checker_dependencies,
      c_args: '-fcx-limited-range',
    ),
    core,
  ],
  include_directories: private_includes,
  dependencies: checker_dependencies,
)
