# Model-labelled.
# The reference server opens a read-only transaction, but a query can commit it and go on to write. So the statement
# decides. Rows may hold what outsiders wrote, and an application may show them to anyone.
version: 1
title: PostgreSQL
labelled_by: model
packages: ['@modelcontextprotocol/server-postgres']
versions: ['0.6.2']
reported_names: [example-servers/postgres]
config:
  command: npx
  args: [-y, '@modelcontextprotocol/server-postgres@0.6.2', '${DATABASE_URL}']
tools:
  - name: query
    labels: [private, untrusted, writes]
    carries: {kind: sql, argument: sql, dialect: postgres, derive: true}
    places: {writes: []}
    destructive: []

fingerprints:
  query: sha256:d30b6fe5f5d87fbd23f935f9edf5161fabd7a277164b83b010ac58d995dd5245
