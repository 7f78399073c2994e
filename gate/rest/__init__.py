"""What the doors built on DRF share: how a request is authenticated, read, held and answered."""
