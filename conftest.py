# pytester runs the plugin's own tests. Naming the plugin loads it in a checkout that is not installed.
pytest_plugins = ["pytester", "sgdcheck.plugin"]
