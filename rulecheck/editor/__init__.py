"""What a designer's editor needs: the formatter and the language server."""
