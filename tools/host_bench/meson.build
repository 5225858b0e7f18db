# The benchmark beside FFTW and MKL, which it loads by name. It is not installed.
if cc.has_header('fftw3.h')
  executable(
    'jitfft-host-peers',
    '../bench/draw.c',
    '../bench/trial.c',
    'main.c',
    'race.c',
    'rival.c',
    'table.c',
    c_args: '-DSUITE_PATH="@0@"'.format(meson.current_source_dir() / '../bench/suite.csv'),
    dependencies: tools_common,
  )
endif
