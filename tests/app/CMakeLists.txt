hermod_test(app hermod_app)
