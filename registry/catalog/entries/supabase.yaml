# Model-labelled.
# Rows and logs hold what an app's users wrote, and those users may read what is written, so each table is a place that
# may be public. The statement decides which tables a call reads and writes, and what is destructive.
version: 1
title: Supabase
labelled_by: model
packages: ['@supabase/mcp-server-supabase']
versions: [0.13.0]
reported_names: [supabase]
config:
  command: npx
  args: [-y, '@supabase/mcp-server-supabase@0.13.0']
  env:
    SUPABASE_ACCESS_TOKEN: '${SUPABASE_ACCESS_TOKEN}'
tools:
  - name: list_organizations
    labels: [private]
    targets: {project: []}
    places: {listing: true}
  - name: get_organization
    labels: [private]
    targets: {project: [], org: [id]}
    places: {listing: true}
  - name: list_projects
    labels: [private]
    targets: {project: []}
    places: {listing: true, shows: [{kind: project, at: 'projects[]', id: id, name: name}]}
  - name: get_project
    labels: [private]
    targets: {project: [id]}
    places: {listing: true, shows: [{kind: project, id: id, name: name}]}
  - name: get_cost
    labels: [private]
    targets: {org: [organization_id], project: []}
    places: {listing: true}
  - name: confirm_cost
    labels: []
    targets: {project: []}
  - name: create_project
    labels: [privileged]
    targets: {org: [organization_id]}
    places: {shows: [{kind: project, role: created, id: id, name: name}]}
  - name: pause_project
    labels: [writes]
    reach: organization
    targets: {project: [project_id]}
    destructive:
      - severity: recoverable
        says: Takes the project {project_id} offline
    places: &in_project {writes: [{kind: project, id: project_id}]}
  - name: restore_project
    labels: [privileged]
    targets: {project: [project_id]}
    places: *in_project
  - name: list_tables
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: list_extensions
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: list_migrations
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: apply_migration
    labels: [writes]
    targets: {project: [project_id]}
    carries:
      kind: sql
      argument: query
      dialect: postgres
      derive: true
    destructive: []
    places: *in_project
  - name: execute_sql
    labels: [private, untrusted, writes]
    targets: {project: [project_id]}
    carries:
      kind: sql
      argument: query
      dialect: postgres
      derive: true
    destructive: []
    places: *in_project
  - name: query_logs
    labels: [private, untrusted]
    targets: {project: [project_id]}
    carries:
      kind: sql
      argument: sql
      dialect: clickhouse
    places: {reads: [{kind: logs, id: project_id}]}
  - name: get_advisors
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: get_project_url
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: get_publishable_keys
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: generate_typescript_types
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: list_edge_functions
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: get_edge_function
    labels: [private]
    targets: {project: [project_id]}
    places: {reads: [{kind: function, id: '{project_id}/{function_slug}'}]}
  - name: deploy_edge_function
    labels: [privileged]
    reach: public
    targets: {project: [project_id], file: ['files[].name']}
    destructive: []
    places: {writes: [{kind: function, id: '{project_id}/{name}'}]}
  - name: create_branch
    labels: [privileged]
    targets: {project: [project_id]}
    places: *in_project
  - name: list_branches
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true, shows: [{kind: project, at: 'branches[]', id: project_ref, within: parent_project_ref}]}
  - name: delete_branch
    labels: [writes]
    reach: organization
    targets: {branch: [branch_id]}
    destructive:
      - severity: irreversible
        says: Deletes the branch {branch_id} and its database
    places: &on_branch {writes: [{kind: branch, id: branch_id}]}
  - name: merge_branch
    labels: [privileged]
    targets: {branch: [branch_id]}
    destructive:
      - severity: irreversible
        says: Runs the migrations of the branch {branch_id} on production, unseen by the gate
    places: *on_branch
  - name: reset_branch
    labels: [writes]
    reach: organization
    targets: {branch: [branch_id]}
    destructive:
      - severity: irreversible
        says: Resets the branch {branch_id}, losing its data and any change that is not in a migration
    places: *on_branch
  - name: rebase_branch
    labels: [writes]
    reach: organization
    targets: {branch: [branch_id]}
    destructive: []
  - name: list_storage_buckets
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: get_storage_config
    labels: [private]
    targets: {project: [project_id]}
    places: {listing: true}
  - name: update_storage_config
    labels: [privileged]
    targets: {project: [project_id]}
    destructive: []
    places: *in_project

fingerprints:
  list_organizations: sha256:2a7bad58af7a76d9408717f433d1a3c2709c46fe909c44abeec8b3401db21eb6
  get_organization: sha256:74697f505ba3c37fbcde62d9787fc81c3ab55e82aebcd6fa69cb2932642b23df
  list_projects: sha256:25fa380430d719a1750230cdbc815c14453e6d11ee274a84608ed5c1043b910d
  get_project: sha256:d0e187e0e90da3bc07758cd24d9ff35a74da208982a20faa38d358d4b78d402c
  get_cost: sha256:ba99f08b4dfabb7e99334dc537e765007cbf257dfa546f4c6b54e1507247b7aa
  confirm_cost: sha256:47232d21ab919c1507133e6975d7d2152792991e858b3431e1cf20dbb41f12e5
  create_project: sha256:ada722a08d79b9fa1c7832ef25c70423862c758b0ae021797607777e8509d75e
  pause_project: sha256:82fa9f6b85a3a535cdaeabb997011fbf6b9f41ca241cfe4a8b18364590a513e1
  restore_project: sha256:24e39c3957e3e0b73e4116f5b08bb275a0d444fe1cf93821a677400672df8da8
  list_tables: sha256:cfa7929e1b669f8e5a52b9f4334208e684598e064658b6e1dce31d53071853f6
  list_extensions: sha256:7cc8fb68d9b6a2f3ce4be4bba1f53b02be3ef8a604fe0a0ae79d296b5615d86d
  list_migrations: sha256:5ac56088be0a936b54363b0a9702f2c53d62296ba962e5f2100b6b71f533bb8a
  apply_migration: sha256:fa3d0e39ab5cb8f95d750c7224a768b71285ef25331893694ac2b3df6552108a
  execute_sql: sha256:dce6bff1eeb3302a639539582d31e024c37fd642a4961b58a8c86f8a8646a4d8
  query_logs: sha256:191f23b426b6fe73df75730975b03a6a70e0f60f2a65b20d4464edef48f90a55
  get_advisors: sha256:d9a88dade861923995acac6407dc410e71c324c7c6fc4c91dfde8686c126f683
  get_project_url: sha256:979f6709157368d225342c0084e06b9d153f48dd1e26784fb9fe0f38d05ca0ba
  get_publishable_keys: sha256:68dfafa068a5752a37a6445c08c3fd43c84b898610a4e66a619ecc4bfdaa1d90
  generate_typescript_types: sha256:be528928b68c7500d51f7f617329ef41b7d6a4fdc605f7cb667460708804fa75
  list_edge_functions: sha256:7e448d6edca02025d1115b654ee96942d305521286572ddc86d206663fee7138
  get_edge_function: sha256:72bee1e0b0e8ad91062d37be1dd749499d13a8dc47766f39bd1459e149a682f1
  deploy_edge_function: sha256:d215fbf4646bb2fc8f959d6164049c72e28ff4df46cb2bd3176253b79c67626a
  create_branch: sha256:1243f154eb19b172d348c87244f5e07041ebc52e87ca1bdc6922cc37b05e0a9a
  list_branches: sha256:b39a149fb25ddcbcb4364e6504f770a62eb3cb9702e896ce7b6089b764009c35
  delete_branch: sha256:b180357bc211d6704e3cb33775f75fcce283b1b3a3fbd44fd74d4dd3d5e6e196
  merge_branch: sha256:ef9e727fda6d3a72161354cf405fd849e4a0f5e17cda978a92c4e4c9479ccec5
  reset_branch: sha256:b57ea79a586351eb2919ee44b2e4a2f03de579993dfba4b8032be06f9931e9fa
  rebase_branch: sha256:7a300eff1cc7b0b254089552b957937f980286b8195f5d154cb4d949f3405d94
  list_storage_buckets: sha256:526193a6d44c8a45dee5695a3462303adbcddacd895839654c25ae7c65da5813
  get_storage_config: sha256:58a48db0d09f48514d02892151f72c608872ec9bd38c3c1fd2ccbd0ee0d07ea9
  update_storage_config: sha256:3ea23f9316fd6877d395dd6b7ca2b9a88ad6a4cfc1c77f510718714efae186a3
