subdir('recorder')
if windows
  subdir('d3d')
endif
if build_tools
  viewer = dependency('', required: false)
  if sdl2.found() and sdl2_ttf.found()
    subdir('viewer')
  endif
  subdir('cli')
endif
