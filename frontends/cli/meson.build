cli_sources = files('command.c', 'help.c', 'main.c', 'messages.c', 'playback.c',
  'save_frames.c', 'capture_input.c', 'shared_options.c')
foreach command : ['asm', 'bench', 'check', 'diff', 'disasm', 'dump', 'import', 'info', 'pixel', 'play', 'reduce',
  'render', 'state', 'test', 'trim']
  cli_sources += files('commands/cmd_' + command + '.c')
endforeach

cli_lib = static_library('cli', cli_sources, dependencies: [tools, viewer],
  c_args: ['-DDP2EMU_VERSION="@0@"'.format(meson.project_version()),
    '-DDP2EMU_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir'))])
