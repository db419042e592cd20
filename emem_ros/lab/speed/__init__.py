"""Speed, measured side by side. Each section is a module with `figures(options)`, which yields `Figure`s."""
