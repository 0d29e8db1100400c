"""`sgdcheck lsp`: the language server."""
