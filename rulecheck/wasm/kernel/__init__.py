"""The part of every module that is the same for all games.

These files are never run by Python. They are written in the small part of it that `wasm.assembler` turns into
WebAssembly, so that they can be read, linted and type-checked like the rest.
"""
