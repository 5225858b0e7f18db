subdir('checker')

executable('try', 'try.c', dependencies: checker, build_by_default: false)
foreach name : ['interpreter_faults']
  test(name, executable(name, name + '.c', dependencies: [checker, dependency('cmocka')]))
endforeach
