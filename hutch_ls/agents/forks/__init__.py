"""One module for each agent that can fork a conversation without a person at its keyboard.

Each has `fork(cut, folder)`, which returns the session to resume (the original, if nothing is to be
cut off), or None where nothing would be left of the conversation.
"""
