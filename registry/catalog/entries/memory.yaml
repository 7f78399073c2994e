# Model-labelled.
# Any earlier conversation may have written the graph, so reads that name no entity are untrusted.
version: 1
title: Memory (knowledge graph)
labelled_by: model
packages: ['@modelcontextprotocol/server-memory']
versions: [2026.8.31]
reported_names: [memory-server]
config:
  command: npx
  args: [-y, '@modelcontextprotocol/server-memory@2026.8.31']
tools:
  - name: create_entities
    labels: [writes]
    reach: self
    targets: {entity: ['entities[].name']}
  - name: create_relations
    labels: [writes]
    reach: self
    targets: {entity: ['relations[].from', 'relations[].to']}
  - name: add_observations
    labels: [writes]
    reach: self
    targets: {entity: ['observations[].entityName']}
  - name: delete_entities
    labels: [writes]
    reach: self
    targets: {entity: ['entityNames[]']}
    destructive:
      - severity: irreversible
        says: Deletes the entities {entityNames[]}, with their observations and relations
  - name: delete_observations
    labels: [writes]
    reach: self
    targets: {entity: ['deletions[].entityName']}
    destructive:
      - severity: irreversible
        says: Deletes the observations {deletions[].observations[]} about {deletions[].entityName}
  - name: delete_relations
    labels: [writes]
    reach: self
    targets: {entity: ['relations[].from', 'relations[].to']}
    destructive:
      - severity: irreversible
        says: Deletes relations from {relations[].from} to {relations[].to}
  - name: read_graph
    labels: [private, untrusted]
  - name: search_nodes
    labels: [private, untrusted]
  - name: open_nodes
    labels: [private]
    targets: {entity: ['names[]']}

fingerprints:
  create_entities: sha256:8f67f2b3ceae725137d28992771cf1483f02be6bb9f9c54c4e57270e3da21afb
  create_relations: sha256:65123f62aa4a7c0721aea42a0b0e5bbf449744c9a74e0dd6f4b9927233668102
  add_observations: sha256:feac7d8089a1ebc8a23d7dfb2938f24b3a3c8f105d791cb52f622f3819323ee7
  delete_entities: sha256:9e6b66f291d08f0884590fb213f5022ebc753a4bddd5bb5abbaf4180c9d1b2f5
  delete_observations: sha256:28ea265b802faf8a6ee03a1badc3a162f430cf29b6fc229234344f72588432bb
  delete_relations: sha256:69686b10b9484d6f2bfc65a9c199593c2a4b454dc1cd9987f4ade7ac863a72dc
  read_graph: sha256:5a96ef6ebd66fc2e42a03b638f940e31f785619032e9baf8d00d87ca4abe5c4d
  search_nodes: sha256:3fea90d6d502f4b29fa98352b8582d1c04661a5c85b01f83965954d94a759c59
  open_nodes: sha256:dcfcf782aa784a7085bc37a719362f88b0270764a15c381a303aa64c2b64ff56
