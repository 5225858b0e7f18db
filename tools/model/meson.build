# These fit the planner's cost model, so they alone among the tools see its internals.
foreach name : ['survey', 'fit', 'cpu_survey']
  executable(
    'jitfft-' + name.replace('_', '-'),
    name + '.c',
    include_directories: private_includes,
    link_with: core,
    dependencies: system_libraries,
  )
endforeach
