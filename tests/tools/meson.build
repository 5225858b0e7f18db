# The programs are run as their users run them, by pytest, with NumPy as the reference.
python = disabler()
foreach name : ['python3', '/usr/bin/python3']
  candidate = find_program(name, required: false)
  if candidate.found() and run_command(candidate, '-c', 'import numpy, pytest', check: false).returncode() == 0
    python = candidate
    break
  endif
endforeach
if is_disabler(python) and get_option('tests').enabled()
  error('the tests need Python with NumPy and pytest')
endif

programs = [jitfft_command, compiler, libcuffts, mufft_examples]
variables = {
  'JITFFT_TEST_COMMAND': jitfft_command.full_path(),
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1',
}
if have_peers
  programs += executable(
    'peers-on-host',
    'stand_ins.c',
    link_whole: peers_program,
    dependencies: [tools_common, cuda_headers, dependency('fftw3'), dependency('fftw3f')],
  )
  variables += {'JITFFT_TEST_PEERS': programs[-1].full_path()}
endif

foreach name : ['commands', 'csv', 'exec', 'fusion', 'install', 'peers', 'run']
  test(
    name,
    python,
    args: ['-m', 'pytest', '-v', '-rs', '-p', 'no:cacheprovider', files('test_' + name + '.py')],
    depends: programs,
    env: variables,
    suite: 'tools',
    timeout: 600,
  )
endforeach
