# Type inference for dynamic languages.
