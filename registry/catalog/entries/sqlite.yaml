# Model-labelled.
# The statement decides what is read, written and lost. Rows may hold what outsiders wrote.
version: 1
title: SQLite
labelled_by: model
packages: [mcp-server-sqlite]
versions: [2025.4.25]
reported_names: [sqlite]
config:
  command: uvx
  args: [--with, 'mcp<2', mcp-server-sqlite@2025.4.25, --db-path, '${DATABASE_FILE}']
tools:
  - name: read_query
    labels: [private, untrusted]
    reach: self
    carries: &sql {kind: sql, argument: query, dialect: sqlite, derive: true}
    places: &tables {writes: []}
  - &write {name: write_query, labels: [writes], reach: self, carries: *sql, places: *tables, destructive: []}
  - {<<: *write, name: create_table}
  - {name: list_tables, labels: [private], places: &listing {listing: true}}
  - {name: describe_table, labels: [private], targets: {table: [table_name]}, places: *listing}
  - {name: append_insight, labels: [writes], reach: self}

fingerprints:
  read_query: sha256:defa9ebb2de22afb35a701ca5b9814ec9a7fef4a26d1611315fe4cbdb1578e2a
  write_query: sha256:ca8a94a557fd96fc711351511f3aeafebd45eb635a77a60d80b4d38ca77cff41
  create_table: sha256:8f0c26a19eb903c9c052d472334c337f0e580103ae9805503df975e2a5fb0aee
  list_tables: sha256:cf70b9500f2c00f4eaef96ea22c36912b718dc1a3dc2e966df72e7fde2f24fb2
  describe_table: sha256:4dd2808c428898119729846929e61b5c6202ea71b9582832dff7e2d36916f249
  append_insight: sha256:2efb017fbdc89906f73e845dca1e6de604e0eac46218b728fa398c8db3598db5
