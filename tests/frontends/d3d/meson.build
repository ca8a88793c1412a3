# Windows programs, which tests/frontends/d3d/run builds and runs under Wine.
foreach version : ['8', '9']
  executable('client' + version, 'client.c', 'scene.c', 'shared_cases.c', 'd3d' + version + '_cases.c',
    c_args: '-DDX_VERSION=' + version, include_directories: d3d_include, build_by_default: false)
endforeach
