make_sample = executable('make-sample', 'meshes.c', 'scene.c', 'textures.c', include_directories: tools_private,
  dependencies: tools)
