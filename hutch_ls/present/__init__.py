"""The wording that all front ends share. It gives plain text, which each front end makes safe to show."""
