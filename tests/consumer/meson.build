# A project of its own, which .ci/run builds with dp2emu in its subprojects directory.
project('consumer', 'c')

executable('consumer', 'consumer.c',
  dependencies: dependency('dp2', fallback: 'dp2emu', default_options: ['tools=false']))
