test('model', executable('test-model', 'test-model.c', dependencies: model_dep), kwargs: glib_test)
