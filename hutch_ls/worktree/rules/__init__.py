"""Which paths the ignore files and the settings leave out. Nothing here walks the tree."""
