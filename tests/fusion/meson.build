fusion_rig = static_library('fusion-rig', 'model.c', 'rig.c', dependencies: checker)
fusion_programs = {}
foreach name : ['interface', 'language', 'plans']
  fusion_programs += {
    name: executable(name, name + '.c', link_with: fusion_rig, dependencies: [checker, dependency('cmocka')]),
  }
  test(
    name,
    fusion_programs[name],
    depends: compiler,
    env: ptxas.found() ? {'JITFFT_TEST_PTXAS': ptxas.full_path()} : {},
    suite: 'fusion',
    timeout: 600,
  )
endforeach
