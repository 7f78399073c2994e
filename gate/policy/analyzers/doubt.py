from gate.policy.destructive import unreadable as unreadable
