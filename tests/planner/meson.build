foreach name : ['butterflies', 'descriptions', 'maps', 'schedules']
  program = executable(
    name,
    name + '.c',
    include_directories: private_includes,
    link_with: core,
    dependencies: system_libraries + [dependency('cmocka')],
  )
  test(name, program, suite: 'planner', timeout: 300)
endforeach
