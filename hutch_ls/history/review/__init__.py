"""What the agents did that the person has not kept yet, and the person's comments on it.

Each file that an agent has changed has a ledger (`ledger.py`), which takes in the log of changes when someone
asks (`book.py`). Recording never does this work, and nothing here writes a file of the workspace.
"""
