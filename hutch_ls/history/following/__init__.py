"""Where a change's text is now: under another name, in another file, or on another branch.

Nothing about this is stored. It is worked out from the log of changes, and only when a file has come or gone,
or a change is no longer where it was made. It knows nothing of plans, and writes nothing.
"""
