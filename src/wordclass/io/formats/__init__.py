"""One module or package for each file format, grouped by family. `io.registry` lists them."""
