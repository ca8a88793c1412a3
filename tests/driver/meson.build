script = static_library('script', 'script.c', dependencies: [suite, tools])
foreach path : ['api/library', 'dispatch/call', 'dispatch/coverage', 'dispatch/work_limit', 'draw/clear',
  'pipeline/sampler_override', 'pipeline/stencil', 'player/player', 'player/replay', 'shader/texture_stages',
  'tessellation/tessellation']
  test('driver' / path, executable(path.underscorify(), path + '_test.c', link_with: script,
    dependencies: [suite, tools], include_directories: driver_private,
    c_args: '-DROOT="@0@"'.format(meson.project_source_root())), depends: program)
endforeach
test('driver/pipeline/agreement', executable('pipeline_agreement', 'pipeline/agreement_test.c',
  dependencies: [suite, driver], include_directories: [driver_private, hal_private]))

shader_fixture = declare_dependency(dependencies: [suite, driver], include_directories: driver_private,
  link_with: static_library('shader_fixture', 'shader/fixture.c', 'shader/reference.c', dependencies: [suite, driver],
    include_directories: driver_private))
foreach path : ['shader/instruction', 'shader/program', 'shader/random']
  test('driver' / path, executable(path.underscorify(), path + '_test.c', dependencies: shader_fixture))
endforeach
test('driver/shader/captures', dp2, args: ['test', meson.current_source_dir() / 'shader/captures'])

# A library built with a sanitizer cannot be linked by an ordinary program.
if get_option('b_sanitize') == 'none'
  test('driver/api/install', executable('api_install', 'api/install_test.c', dependencies: suite),
    depends: [program, man_page, completion, libdp2_library])
else
  test('driver/api/install', python, args: [skip, 'install', 'built with a sanitizer'])
endif
