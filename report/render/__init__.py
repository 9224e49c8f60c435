"""The second stage: fill the templates, giving self-contained LaTeX and a map of its lines."""
