hal_include = include_directories('include')
hal_private = include_directories('.')
hal_sources = files(
  'device/clear.c', 'device/device.c', 'device/draw.c', 'device/pixel_state.c', 'device/render_pass.c',
  'device/state_binding.c', 'device/stream_binding.c', 'device/work_count.c',
  'format/block_decode.c', 'format/block_encode.c', 'format/format_table.c', 'format/pixel_convert.c',
  'primitive/binner.c', 'primitive/clip.c', 'primitive/scalar_primitive.c',
  'resource/blit.c', 'resource/buffer.c', 'resource/fill.c', 'resource/image_decode.c', 'resource/image_storage.c',
  'resource/surface.c', 'resource/tiling.c', 'resource/transfer.c',
  'sampler/bound_sampler.c', 'sampler/descriptor.c', 'sampler/texture_api.c',
  'sampler/floating_point/fetch_setup.c',
  'shader/codegen.c', 'shader/ir_builder.c',
  'shader/optimizer/dead_code.c', 'shader/optimizer/fusion.c', 'shader/optimizer/opacity.c',
  'shader/optimizer/simplify.c',
  'texture_cache/decoded_texture.c',
  'util/arena.c', 'util/blob.c', 'util/cpu.c', 'util/matrix.c', 'util/thread_pool.c',
)
hal_simd_sources = files(
  'device/kernel_table.c',
  'fragment/axis_aligned_fetch.c', 'fragment/blend_float.c', 'fragment/blend_unorm16.c', 'fragment/fragment_trace.c',
  'fragment/hidden_surface_removal.c', 'fragment/interpolate.c', 'fragment/late_tests.c', 'fragment/shade.c',
  'primitive/primitive_assembly.c',
  'raster/block_traversal.c', 'raster/rasterize.c', 'raster/tile.c', 'raster/triangle_setup.c',
  'sampler/fetch_list.c',
  'sampler/fixed_point/constant_color.c', 'sampler/fixed_point/filter.c', 'sampler/fixed_point/lod.c',
  'sampler/fixed_point/sample.c',
  'sampler/floating_point/address.c', 'sampler/floating_point/filter.c', 'sampler/floating_point/sample.c',
  'shader/interpreter.c', 'shader/loop.c', 'shader/trace.c',
  'vertex/fixed_function.c', 'vertex/lighting.c', 'vertex/vertex_stage.c',
)

# One SIMD source, compiled for each instruction set.
hal_isas = {'baseline': []}
if host_machine.cpu_family() in ['x86', 'x86_64']
  hal_isas += {
    'avx2': ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mbmi', '-mbmi2', '-mpopcnt'],
  }
endif
# Registers and planes are read as whichever vector type suits.
hal_simd_args = ['-fno-strict-aliasing'] + cc.get_supported_arguments('-fvect-cost-model=dynamic')
hal_simd_libs = []
foreach isa, flags : hal_isas
  hal_simd_libs += static_library('hal_' + isa, hal_simd_sources, c_args: flags + hal_simd_args + ['-DISA=' + isa],
    include_directories: [hal_include, hal_private], gnu_symbol_visibility: 'hidden')
endforeach

hal_lib = static_library('hal', hal_sources, include_directories: [hal_include, hal_private],
  link_whole: hal_simd_libs, dependencies: [threads, libm], gnu_symbol_visibility: 'hidden')
hal = declare_dependency(link_with: hal_lib, include_directories: hal_include)
