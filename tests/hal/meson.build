hal_fixture = declare_dependency(include_directories: hal_private, dependencies: [suite, hal],
  link_with: static_library('hal_fixture', 'fixture.c', dependencies: [suite, hal]))
sampler_fixture = declare_dependency(include_directories: hal_private, dependencies: [suite, hal],
  link_with: static_library('sampler_fixture', 'sampler/fixture.c', 'sampler/reference.c',
    include_directories: hal_private, dependencies: [suite, hal]), compile_args: '-DISA=baseline')

foreach path : ['device/fast_path', 'device/stream_binding', 'fragment/pixel', 'raster/coverage',
  'raster/edge_precision']
  test('hal' / path, executable(path.underscorify(), path + '_test.c', dependencies: hal_fixture))
endforeach
foreach path : ['format/format', 'resource/blit', 'resource/surface', 'sampler/descriptor', 'sampler/fields',
  'sampler/reference', 'sampler/trace']
  test('hal' / path, executable(path.underscorify(), path + '_test.c', dependencies: sampler_fixture))
endforeach
