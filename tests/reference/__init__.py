"""A second interpreter of the language, written from the manual alone, for the compiler to be held to.

It walks the checked syntax tree and shares nothing with the later stages. It is meant to be plainly right,
not fast. To add a built-in function, add a Python function to `built_ins.py`.
"""
