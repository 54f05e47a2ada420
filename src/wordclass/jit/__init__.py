"""The compiler, its disk cache and the primitives of kernels. Nothing here knows about tagging."""
