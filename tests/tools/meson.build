inspect_scene = '-DSCENE="@0@"'.format(meson.current_source_dir() / 'inspect/scene.dp2s')
foreach path : ['check/check', 'corpus/corpus', 'corpus/corpus_files', 'corpus/surfaces', 'diff/diff',
  'image/png_input', 'image/png_output', 'inspect/queries', 'inspect/attribution', 'inspect/property', 'inspect/stop',
  'os/atomic_file', 'reduce/reduce', 'text/text_form', 'trim/trim', 'util/escape', 'util/frame_list']
  test('tools' / path, executable(path.underscorify(), path + '_test.c',
    c_args: path.startswith('inspect') ? inspect_scene : [],
    dependencies: [suite, tools]), depends: program)
endforeach
test('tools/trim/property',
  executable('trim_property', 'trim/trim_property_test.c', 'trim/trim_generator.c', dependencies: [suite, tools]))
foreach name : ['auto-mipmaps-off', 'captured-blend', 'convolution-and-resz', 'deleted-shader', 'wrong-surface-kind']
  test('tools/trim' / name, find_program('trim/check_trimmed.sh'), args: [dp2, files('trim' / name + '.dp2s')])
endforeach
