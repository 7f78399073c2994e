"""A coding agent's project: what belongs to it, and what the conversation has made in it.

All of it applies only to tools with `places: {project: true}`. `memory` is what a conversation keeps between calls,
and `workspace` is the part of it that a call is judged by. `sources` says which files are the project's own,
`file_tools` applies that to a client's file tools, and `sites` says which links may be followed.
"""
