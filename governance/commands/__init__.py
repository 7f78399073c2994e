"""One module a subcommand: its docstring is the help, with `add_arguments(parser)` and `run(options)`.

`trigate --help` imports them all, so each imports Django inside `run`, after `governance.startup.open_database`.
"""
