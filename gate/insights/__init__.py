"""Answers questions about the policy and the log. Only `learning.proposal_apply` changes anything."""
