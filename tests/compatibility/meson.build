test('compatibility', executable('compatibility_test', 'compatibility_test.c', dependencies: suite), depends: dp2)
