test('compose', with_display,
  args: [executable('test-compose', 'test-compose.c', dependencies: app_testing_dep), '--tap'],
  kwargs: window_test,
)
