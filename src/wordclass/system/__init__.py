"""The operating system: paths, files, threads and optional packages."""
