"""Tells a formatter's changes from real ones.

A text is read into tokens, spelled so that white space, wrapping, quote style and optional punctuation make
no difference. Two texts with the same tokens mean the same. A text that cannot be vouched for has none.
"""
