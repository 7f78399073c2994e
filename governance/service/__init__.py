"""The local gate as a background process, and as a user service of systemd or launchd."""
