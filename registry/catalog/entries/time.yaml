# Model-labelled.
# Clock arithmetic: nothing private, nothing from outside.
version: 1
title: Time
labelled_by: model
packages: [mcp-server-time]
versions: [2026.10.19]
reported_names: [mcp-time]
config:
  command: uvx
  args: [mcp-server-time@2026.10.19]
host_values:
  - {kind: time_zone, after: "Use '", recorded: UTC}
tools:
  - name: get_current_time
    labels: []
  - name: convert_time
    labels: []

fingerprints:
  get_current_time: sha256:ee71259e74046226b2df551e1d2e9b2613b2039a30846db88af301be39494ec5
  convert_time: sha256:4664ad65b02c893a2c6ca933b6f25ece891ad241cfd22b213da314e65fad2443
