# Model-labelled.
# A script gets its labels from the calls in it. They are decided on the server that uses the entry galaxy,
# which needs no command: {name: galaxy, catalog: galaxy, vetted: true}.
version: 1
title: Galaxy in code mode
labelled_by: model
packages: [galaxy-mcp]
versions: [1.12.0]
reported_names: [Galaxy]
config:
  command: uvx
  args: [--from, 'galaxy-mcp[code-mode]==1.12.0', galaxy-mcp]
  env:
    GALAXY_URL: '${GALAXY_URL}'
    GALAXY_API_KEY: '${GALAXY_API_KEY}'
    GALAXY_MCP_DISCOVERY_MODE: code
tools:
  - name: search
    labels: []
  - name: get_schema
    labels: []
  - name: run_galaxy_tool
    labels: []
    carries:
      kind: python
      argument: code
      server: galaxy
    destructive: []

fingerprints:
  search: sha256:e873551ea55fec9c78d1cc9dcb309c5c64501b5c75664760c70e0d6dcfee6880
  get_schema: sha256:12d60d75ba27c01366ca545d0413878ac02000da655c2cc0d1376e0cdae9e830
  run_galaxy_tool: sha256:981c23a5c71ed271cb1fa8c3a11ff55f42a559e554d20cba57de60f6620dfb0b
