"""All of the decisions: turns, authorship, plans and retention. It knows no SQL and no front end."""
