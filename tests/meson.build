# Stands for a test that cannot be built here. Its argument says why.
skipped = find_program('skipped.sh')

subdir('checker')

suites = ['compiler', 'interpreter_faults', 'lowering', 'shape']
if import('fs').exists('../planner/problem.c')
  executable('try', 'try.c', dependencies: checker)
  suites += ['cases', 'checker_faults', 'code_objects', 'transforms']
  subdir('runtime')
  subdir('front')
endif

ptxas = find_program('ptxas', '/usr/local/cuda/bin/ptxas', required: false)
foreach name : suites
  test(
    name,
    executable(name, name + '.c', dependencies: [checker, dependency('cmocka')]),
    depends: compiler,
    env: ptxas.found() ? {'JITFFT_TEST_PTXAS': ptxas.full_path()} : {},
    timeout: 600,
  )
endforeach

subdir('tools')
