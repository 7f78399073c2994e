# Model-labelled.
# The server calls its tool read-only, but a URL can carry data out.
version: 1
title: Fetch
labelled_by: model
packages: [mcp-server-fetch]
versions: [2026.10.24]
reported_names: [mcp-fetch]
config:
  command: uvx
  args: [mcp-server-fetch@2026.10.24]
tools:
  - name: fetch
    labels: [untrusted, fetches]
    destinations: [url]
    targets: {url: [url]}
    places: {writes: [{kind: site, id: url}]}

fingerprints:
  fetch: sha256:a9ca76a6b648ef2f2a2d96aebebb76c690e78349ed560fbd70d4db2b39f17cf3
