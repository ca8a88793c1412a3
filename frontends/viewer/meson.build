viewer_include = include_directories('include')
viewer_private = include_directories('.')
viewer_dependencies = [tools, sdl2, sdl2_ttf]
# A separate library, so that ui/ cannot include the headers of the other layers.
viewer_ui_lib = static_library('viewer_ui', 'ui/glyph_atlas.c', 'ui/ui.c', 'ui/widgets.c',
  c_args: '-DVIEWER_FONT="@0@"'.format(get_option('font')), dependencies: [sdl2, sdl2_ttf])
viewer_sources = files(
  'actions.c', 'key_bindings.c', 'session.c', 'viewer.c',
  'panes/draw_pane.c', 'panes/events_pane.c', 'panes/image_pane.c', 'panes/pixel_tab.c', 'panes/resources_tab.c',
  'panes/shaders_tab.c', 'panes/side_pane.c', 'panes/state_tab.c', 'panes/timeline.c', 'panes/tree_view.c',
)
viewer_lib = static_library('viewer', viewer_sources, link_with: viewer_ui_lib, include_directories: viewer_include,
  dependencies: viewer_dependencies)
viewer = declare_dependency(link_with: viewer_lib, include_directories: viewer_include, compile_args: '-DHAVE_VIEWER',
  dependencies: viewer_dependencies)
