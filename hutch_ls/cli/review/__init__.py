"""The full-screen `hutch review`. Nothing else imports Textual, which is slow to load.

Every key is a priority binding, so Textual finishes one, engine call and all, before it reads the next.
Keys typed ahead therefore act on what the earlier ones lead to, and a comment is never taken for keys.
"""
