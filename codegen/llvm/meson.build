# The compiler is a program of its own, and the only one that links LLVM.
llvm = dependency('llvm', version: '>=19', method: 'config-tool', include_type: 'system')
llvm_programs = llvm.get_variable(configtool: 'bindir')
linker = find_program(llvm_programs / 'ld.lld', 'ld.lld')

compiler = executable(
  'jitfft-compiler',
  files(
    'build.c',
    'common.c',
    'emit.c',
    'host.c',
    'host_access.c',
    'host_patterns.c',
    'host_permute.c',
    'host_tiles.c',
    'main.c',
    'nvptx.c',
    'storage.c',
  ),
  base_sources + ir_sources,
  c_args: '-DJITFFT_LINKER="@0@"'.format(linker.full_path()),
  include_directories: private_includes,
  dependencies: [llvm, libm, xxhash],
  install: true,
  install_dir: get_option('libexecdir'),
  install_rpath: llvm.get_variable(configtool: 'libdir'),
)
