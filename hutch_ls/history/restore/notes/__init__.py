"""What a plan says about things that it cannot take back. Nothing here changes what is written."""
