"""The machine as WebAssembly, with whole plays and searches inside the module."""
