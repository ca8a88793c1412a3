driver_include = include_directories('include')
driver_private = include_directories('.')
driver_sources = files(
  'api/libdp2.c',
  'dispatch/diagnostics.c', 'dispatch/driver.c',  'dispatch/token_dispatch.c',
  'dispatch/work_limit.c',
  'draw/clear.c', 'draw/draw.c', 'draw/query.c',
  'pipeline/fragment_state.c', 'pipeline/pipeline.c', 'pipeline/program_selection.c', 'pipeline/texture_binding.c',
  'pipeline/vertex_state.c',
  'player/checkpoints.c', 'player/player.c', 'player/serialize.c', 'player/serialize_forced_state.c',
  'player/serialize_patches.c', 'player/snapshot.c',
  'resource/expectation.c', 'resource/palettes.c', 'resource/pixel_format.c', 'resource/readback.c',
  'resource/surfaces.c', 'resource/transfer.c',
  'shader/arithmetic.c', 'shader/control_flow.c', 'shader/linkage.c', 'shader/loop.c', 'shader/lower.c',
  'shader/operands.c', 'shader/range.c', 'shader/scan.c', 'shader/shader.c', 'shader/texture.c',
  'shader/texture_stages.c',
  'state/context.c', 'state/forced_state.c', 'state/shader_objects.c', 'state/state.c', 'state/state_set.c',
  'state/state_tokens.c',
  'tessellation/control_net.c', 'tessellation/displacement.c', 'tessellation/domain.c', 'tessellation/element.c',
  'tessellation/layout.c', 'tessellation/levels.c', 'tessellation/n_patch.c', 'tessellation/patch_object.c',
  'tessellation/rt_patch.c', 'tessellation/tessellator.c',
)

driver_lib = static_library('driver', driver_sources, include_directories: driver_include,
  dependencies: [cmdstream, hal, libm], gnu_symbol_visibility: 'hidden')
driver = declare_dependency(link_with: driver_lib, include_directories: driver_include, dependencies: [cmdstream, hal])
