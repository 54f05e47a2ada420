"""The bundled model, the treebank catalog, downloads and installed models."""
