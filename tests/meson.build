subdir('checker')

executable('try', 'try.c', dependencies: checker)

ptxas = find_program('ptxas', '/usr/local/cuda/bin/ptxas', required: false)
foreach name : ['cases', 'checker_faults', 'compiler', 'interpreter_faults', 'lowering', 'transforms']
  test(
    name,
    executable(name, name + '.c', dependencies: [checker, dependency('cmocka')]),
    depends: compiler,
    env: ptxas.found() ? {'JITFFT_TEST_PTXAS': ptxas.full_path()} : {},
    timeout: 600,
  )
endforeach
