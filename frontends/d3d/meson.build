d3d_include = include_directories('.')
# Every DLL links these. They include no Direct3D header, so they are compiled once.
d3d_common = static_library('d3d_common',
  'common/command_stream.c', 'common/dll.c', 'common/recording.c', 'common/recording_file.c',
  'wsi/display.c', 'wsi/gdi.c', c_args: '-Wno-unused-parameter', dependencies: driver)

runtime_sources = files(
  'device/adapter.c', 'device/caps.c', 'device/com_object.c', 'device/device.c', 'device/draw.c',
  'device/process_vertices.c', 'device/swap_chain.c',
  'resource/buffer.c', 'resource/copy.c', 'resource/format.c', 'resource/palette.c', 'resource/resource.c',
  'resource/surface_gdi.c', 'resource/texture.c', 'resource/texture_methods.c',
  'state/shader.c', 'state/state.c', 'state/state_block.c', 'state/state_methods.c',
)

version_sources = {'8': files('d3d8/d3d8.c'), '9': files('d3d9/d3d9.c', 'd3d9/perf_markers.c', 'd3d9/query.c')}
foreach version, own_sources : version_sources
  # Direct3D fixes each method's parameters, so some are unused. 32-bit exports have no @ suffix.
  shared_library('d3d' + version, runtime_sources, own_sources, name_prefix: '',
    vs_module_defs: 'd3d@0@/d3d@0@.def'.format(version), c_args: ['-DDX_VERSION=' + version, '-Wno-unused-parameter'],
    link_args: ['-Wl,--enable-stdcall-fixup'], link_whole: d3d_common, dependencies: [driver, threads])
endforeach
