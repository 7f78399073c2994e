"""The most that the gate takes from a server."""

MEBIBYTE = 2**20

MESSAGE_BYTES = 32 * MEBIBYTE
LISTING_BYTES = 16 * MEBIBYTE
LISTING_PAGES = 1000
LISTING_TOOLS = 2000
# Below the time limit of the task worker, whatever the server's own.
LISTING_SECONDS = 240
DEFINITION_BYTES = 256 * 1024
DEFINITION_DEPTH = 64
# The most resources, templates or prompts that are read. The rest of a longer list is left out.
LISTING_RESOURCES = 500
# A stdio message past the limit is skipped to its end, which keeps the process. This bounds the skipping.
SKIPPED_MESSAGES_WORTH = 16
