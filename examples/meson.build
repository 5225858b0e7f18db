# The program in the manual is built from the manual itself.
manual_source = custom_target(
  'manual.c',
  input: '../docs/c-interface.md',
  output: 'manual.c',
  command: [find_program('sed'), '-n', '/^```c$/,/^```$/{/^```$/q;/^```c$/!p}', '@INPUT@'],
  capture: true,
)

as_example = {
  'env': {'JITFFT_CACHE_DIR': meson.current_build_dir() / 'cache'},
  'depends': compiler,
  'suite': 'examples',
}

examples = {'manual': manual_source, 'round_trip': 'round_trip.c', 'tones': 'tones.c'}
foreach name : ['ewald', 'matched_filter', 'spectrogram', 'welch']
  examples += {name: 'fusion' / name + '.c'}
endforeach
foreach name, source : examples
  test(
    name,
    executable(name, source, dependencies: [jitfft_dep, libm]),
    kwargs: as_example,
  )
endforeach

if opencl.found()
  board_example = executable(
    'board',
    'board.c',
    dependencies: [jitfft_dep, opencl],
  )
endif

mufft_examples = []
foreach name : 'batched errors one_dimension real_round_trip two_dimensions two_streams'.split()
  mufft_examples += executable(
    'mufft_' + name,
    'mufft' / name + '.c',
    dependencies: [mufft_dep, libm],
  )
  test('mufft_' + name, mufft_examples[-1], kwargs: as_example)
endforeach
