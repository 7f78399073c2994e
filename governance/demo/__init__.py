"""What `trigate demo` plays: three small servers, a policy for them, and a scripted agent."""
