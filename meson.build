project('dp2emu', 'c', version: '0.2.0', meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')

# Contraction into FMA would make a pixel depend on the compiler and the CPU.
add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off', '-fno-math-errno', '-Wshadow', '-Wvla', '-Wundef',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wno-missing-field-initializers', language: 'c')
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-coverage=trace-cmp', language: 'c')
endif

libm = cc.find_library('m', required: false)
threads = dependency('threads')
zlib = dependency('zlib')

windows = host_machine.system() == 'windows'
build_tools = get_option('tools') and not windows
viewer_option = get_option('viewer').require(build_tools)
sdl2 = dependency('sdl2', required: viewer_option, include_type: 'system')
sdl2_ttf = dependency('SDL2_ttf', required: viewer_option, include_type: 'system')
check = dependency('check', required: get_option('tests').require(build_tools).disable_auto_if(meson.is_subproject()))

# Each directory declares a dependency that exports only its own headers and those of the layers below it.
subdir('cmdstream')
subdir('hal')
subdir('driver')
if build_tools
  subdir('tools')
endif
subdir('frontends')

# Meson builds a target in the directory that mirrors its meson.build, so the user-facing targets are declared here.
if build_tools
  dp2 = executable('dp2', link_whole: cli_lib, install: true)
  subdir('docs')
endif
if build_tools and meson.can_run_host_binaries()
  sample = custom_target(output: 'sample.dp2', command: [make_sample, '@OUTPUT@'], install: true,
    install_dir: get_option('datadir') / 'dp2emu')
endif
if not windows
  libdp2_library = library('dp2', link_whole: [cmdstream_lib, hal_lib, driver_lib], dependencies: [zlib, threads, libm],
    version: meson.project_version(), install: true)
  meson.override_dependency('dp2',
    declare_dependency(link_with: libdp2_library, include_directories: [hal_include, driver_include]))
  import('pkgconfig').generate(libdp2_library, name: 'dp2', description: 'A Direct3D 5 to 9 display driver in software')
  install_subdir('hal/include/dp2', install_dir: get_option('includedir'))
  install_subdir('driver/include/dp2', install_dir: get_option('includedir'))
endif

if check.found()
  subdir('tests')
elif windows
  subdir('tests/frontends/d3d')
endif
