recorder_include = include_directories('include')
recorder_lib = static_library('recorder', 'recorder.c', include_directories: recorder_include,
  dependencies: cmdstream, override_options: 'c_std=c89')
recorder = declare_dependency(link_with: recorder_lib, include_directories: recorder_include, dependencies: cmdstream)
