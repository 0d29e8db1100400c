"""Reading Markdown, LaTeX and notebooks into statements. Imports only the language."""
