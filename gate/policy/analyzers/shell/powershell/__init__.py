"""Reads PowerShell and `cmd` as the commands that bash would run, so that the same walker and packs judge them.

`scanner` reads commands and strings, `parser` has tree-sitter find the structure around them, and `cmdlets` gives each
cmdlet's equivalent once its arguments are expanded. `cmd` does all of that for `cmd /c`.
"""
