"""The flow rule: who would see a write, who vouches for them, and what people have answered."""
