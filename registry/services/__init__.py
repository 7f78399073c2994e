"""The changes that people make to the registry. The admin, the policy file and the commands call these."""
