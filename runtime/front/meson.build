# Stand-ins for other libraries have a folder of their own, so that they shadow none by accident.
front_dir = get_option('libdir') / 'jitfft'
front_code = {
  'include_directories': private_includes,
  'dependencies': [jitfft_dep, system_libraries],
  'gnu_symbol_visibility': 'hidden',
}
front_library = front_code + {
  'install': true,
  'install_dir': front_dir,
  'install_rpath': '$ORIGIN:$ORIGIN/..',
}
never_unloaded = '-Wl,-z,nodelete' # the devices stay open
front = static_library(
  'front',
  ['handles.c', 'plans.c', 'report.c', 'request.c', 'runs.c', 'work_area.c'],
  kwargs: front_code,
)

# Each soname stands for the latest release of cuFFT that has it.
cufft_versions = {'10': '10,9,0', '11': '11,4,1', '12': '12,5,0'}

# ---- muFFT ----

libmusart = shared_library('musart', 'musa.c', link_args: never_unloaded, kwargs: front_library)
libmufft = shared_library(
  'mufft',
  ['mufft.c', 'version.c'],
  c_args: '-DFRONT_VERSION=' + cufft_versions['12'],
  link_whole: front,
  link_with: libmusart,
  link_args: never_unloaded,
  kwargs: front_library,
)

mufft_headers = files(
  '../../include/jitfft/mufft.h',
  '../../include/jitfft/mufftXt.h',
  '../../include/jitfft/musa_runtime.h',
)
install_headers(mufft_headers, subdir: 'jitfft')
import('pkgconfig').generate(
  name: 'jitfft-mufft',
  description: 'muFFT and the MUSA runtime calls that its programs use, on jitfft',
  libraries: ['-L${libdir}/jitfft', '-Wl,-rpath,${libdir}/jitfft', '-lmufft', '-lmusart'],
  subdirs: 'jitfft',
)
mufft_dep = declare_dependency(
  link_with: [libmufft, libmusart],
  include_directories: include_directories('../../include/jitfft'),
)
meson.override_dependency('jitfft-mufft', mufft_dep)

# ---- cuFFT: the same functions, which the linker exports under its names ----

cufft_names = []
foreach header : mufft_headers
  foreach line : import('fs').read(header).split('\n')
    name = line.split('(')[0].split('MUSA_API mufftResult mufft').get(1, '')
    if name not in ['', 'SetScale']
      cufft_names += '-Wl,--defsym=cufft@0@=mufft@0@'.format(name)
    endif
  endforeach
endforeach

# Meson allows one target of a name, so the files are named apart and the sonames link to them.
cufft_only = static_library('cufft-only', 'cufft.c', kwargs: front_code)
libcuffts = []
foreach major, version : cufft_versions
  soname = 'libcufft.so.' + major
  script = configure_file(
    input: 'cufft.map.in',
    output: soname + '.map',
    configuration: {'SONAME': soname},
  )
  libcuffts += shared_library(
    'cufft-' + major,
    'version.c',
    c_args: '-DFRONT_VERSION=' + version,
    link_whole: [front, cufft_only],
    link_args: cufft_names + [
      never_unloaded,
      '-Wl,-soname,' + soname,
      '-Wl,--version-script=' + meson.current_build_dir() / soname + '.map',
    ],
    link_depends: script,
    kwargs: front_library,
  )
  install_symlink(soname, pointing_to: 'libcufft-@0@.so'.format(major), install_dir: front_dir)
endforeach
