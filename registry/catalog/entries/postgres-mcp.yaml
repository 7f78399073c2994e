# Model-labelled.
# The statement decides what is read, written and lost. Rows may hold what outsiders wrote, and an application may show
# them to anyone. execute_sql has one fingerprint for each access mode.
version: 1
title: Postgres MCP Pro
labelled_by: model
packages: [postgres-mcp, crystaldba/postgres-mcp]
versions: ['0.3.0']
reported_names: [postgres-mcp]
config:
  command: uvx
  args: [postgres-mcp@0.3.0, --access-mode=restricted]
  env:
    DATABASE_URI: '${DATABASE_URI}'
tools:
  - &runs
    name: execute_sql
    labels: [private, untrusted, writes]
    carries: {kind: sql, argument: sql, dialect: postgres, derive: true}
    places: {writes: []}
    destructive: []
  # With analyze, the statement is run.
  - {<<: *runs, name: explain_query}
  - &names {name: list_schemas, labels: [private], places: {listing: true}}
  - {<<: *names, name: list_objects}
  - {<<: *names, name: get_object_details}
  - &statistics {name: analyze_db_health, labels: [private]}
  - {<<: *statistics, name: analyze_workload_indexes}
  - {<<: *statistics, name: get_top_queries, labels: [private, untrusted]}
  - <<: *runs
    name: analyze_query_indexes
    carries: {kind: sql, argument: 'queries[]', dialect: postgres, derive: true}

fingerprints:
  list_schemas: sha256:a22bc8288de64f261f3bfd67b800301f832bf5b29a9a3cad1581290748a0d2e9
  list_objects: sha256:b7ee75c0f13a89e256692bd7557dd187b59133bb8ea0219f7a6be1a48692b19b
  get_object_details: sha256:069d1660db04d542acb43a70bb0d4205aa305faa15b7f071aad00826df561ed7
  explain_query: sha256:dc5ed60a8b0c76c6ef09ebf9daf1343132d7194dc72dc25fa21da965a2c7ac98
  analyze_workload_indexes: sha256:0b8529994974aae068bffc155fd69f89a724509af409dfafa58dc4c494cc7e34
  analyze_query_indexes: sha256:fc1580544473d92b1780b2e60812cb09bbf8fbb35266998a15aa1d17790ad264
  analyze_db_health: sha256:2d7230580988c66de86174dfcfaba81678fc6a9e4229b7601df0ea035cd4ebd9
  get_top_queries: sha256:57f750799722b9477c740e3b9101fcd583eba6adaa84ade4b54d211346144034
  execute_sql: [sha256:83e89a39b59ca3b2c5baad1bcfaf60a7b4e0fc231d063c8e14394721e119160e, sha256:2724a17d5698150f02dbf10d6107364e2bee555319481e0bda5dba8ed12f86b4]
