"""What a call carries: other calls, a script, a command or SQL. Nothing here runs any of it."""
