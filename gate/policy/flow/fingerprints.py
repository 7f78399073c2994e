from gate.policy.flow.evidence import Fingerprints as Fingerprints
