# Model-labelled.
# The gate cannot tell a public repository from a private one: reads count as private, and writes as public.
# For an owner whose repositories are all private, add an override with reach: organization.
# Written from the definitions in the server's repository, for some of its tools; the server was not run.
version: 1
title: GitHub
labelled_by: model
packages: [github/github-mcp-server, github-mcp-server]
versions: [v1.10.1+3.g64a49f34]
reported_names: [github-mcp-server]
tools:
  - name: actions_get
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: actions_run_trigger
    labels: [privileged]
    reach: public
    targets: {repo: ['{owner}/{repo}']}
    destructive:
      - when:
          method: delete_workflow_run_logs
        severity: irreversible
        says: Deletes the logs of the workflow run {run_id} in {owner}/{repo}
  - name: add_comment_to_pending_review
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}'], file: [path]}
  - name: add_issue_comment
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: add_issue_comment_reaction
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: add_pull_request_review_comment_reaction
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: assign_copilot_to_issue
    labels: [privileged]
    reach: public
    targets: {repo: ['{owner}/{repo}']}
  - name: assign_copilot_to_issue_with_intent
    labels: [privileged]
    reach: public
    targets: {repo: ['{owner}/{repo}']}
  - name: create_branch
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: create_gist
    labels: [writes]
    reach: public
    targets: {repo: []}
  - name: create_or_update_file
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}'], file: [path], branch: [branch]}
    overrides:
      - when:
          path: [.github/*, /.github/*]
        labels: [privileged]
  - name: create_pull_request
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: create_pull_request_review
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
    overrides:
      - when:
          event: APPROVE
        labels: [privileged]
  - name: delete_file
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}'], file: [path], branch: [branch]}
    destructive:
      - severity: recoverable
        says: Deletes {path} from the branch {branch} of {owner}/{repo}
  - name: delete_repository
    labels: [privileged]
    reach: public
    targets: {repo: ['{owner}/{repo}']}
    destructive:
      - severity: irreversible
        says: Deletes the repository {owner}/{repo}, with its issues and pull requests
  - name: discussion_comment_write
    labels: [writes]
    reach: public
    targets: {repo: ['{owner}/{repo}']}
    destructive:
      - when:
          method: delete
        severity: irreversible
        says: Deletes the discussion comment {commentNodeID}
  - name: get_code_scanning_alert
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_dependabot_alert
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_discussion
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_discussion_comments
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_file_contents
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}'], file: [path]}
  - name: get_gist
    labels: [private, untrusted]
    targets: {gist: [gist_id]}
  - name: get_global_security_advisory
    labels: [untrusted]
    targets: {repo: []}
  - name: get_job_logs
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_latest_release
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_me
    labels: [private]
    targets: {repo: []}
  - name: get_repository_tree
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_tag
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: get_team_members
    labels: [private]
    targets: {org: [org], repo: []}
  - name: issue_dependency_write
    labels: [writes]
    reach: public
    destinations: [owner, related_owner]
    targets: {repo: ['{owner}/{repo}', '{related_owner}/{related_repo}']}
  - name: issue_read
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: issue_write
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: label_write
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
    destructive:
      - when:
          method: delete
        severity: irreversible
        says: Deletes the label {name} from every issue and pull request of {owner}/{repo}
  - name: list_branches
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_code_scanning_alerts
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_commits
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}'], file: [path]}
  - name: list_dependabot_alerts
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_discussion_categories
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_global_security_advisories
    labels: [untrusted]
    targets: {repo: []}
  - name: list_issue_fields
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_issues
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_label
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_notifications
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_org_repository_security_advisories
    labels: [private, untrusted]
    targets: {org: [org]}
  - name: list_releases
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_repository_collaborators
    labels: [private]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_repository_security_advisories
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_secret_scanning_alerts
    labels: [secret, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: list_tags
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: manage_notification_subscription
    labels: [writes]
    reach: self
    destructive: []
  - name: merge_pull_request
    labels: [privileged]
    reach: public
    targets: {repo: ['{owner}/{repo}']}
  - name: projects_write
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{item_owner}/{item_repo}', '{items[].item_owner}/{items[].item_repo}'], org: [owner]}
    destructive:
      - when:
          method: delete_project_item
        severity: irreversible
        says: Removes the item {item_id} and its field values from the project {project_number}
      - when:
          method: delete_project_view
        severity: irreversible
        says: Deletes the view {view_id} of the project {project_number}
  - name: pull_request_read
    labels: [private, untrusted]
    targets: {repo: ['{owner}/{repo}']}
  - name: push_files
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}'], file: ['files[].path'], branch: [branch]}
    overrides:
      - when:
          files[].path: [.github/*, /.github/*]
        labels: [privileged]
  - name: remove_sub_issue
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
    destructive: []
  - name: reprioritize_sub_issue
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: request_copilot_review
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: search_code
    labels: [private, untrusted]
  - name: search_commits
    labels: [private, untrusted]
  - name: search_orgs
    labels: [untrusted]
    targets: {repo: []}
  - name: search_repositories
    labels: [private, untrusted]
  - name: search_users
    labels: [untrusted]
    targets: {repo: []}
  - name: set_issue_fields
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: sub_issue_write
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: unresolve_review_thread
    labels: [writes]
    reach: public
  - name: update_issue_milestone
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: update_issue_state
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: update_issue_title
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: update_pull_request
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}
  - name: update_pull_request_body
    labels: [writes]
    reach: public
    destinations: [owner]
    targets: {repo: ['{owner}/{repo}']}

fingerprints:
  actions_get: sha256:6bedf2551fa874fda85bc2ee33079557385fc708bc584e925e30dd33faacb563
  actions_run_trigger: sha256:37cc02ac2ee95b4c3f6dd39e71cce48348c96a2e88d61a210e88ac0e0955531f
  add_comment_to_pending_review: sha256:be4af3c489e1956ff31286819ab0b4409b5cff374c3adb3311ff51a1a889ca3a
  add_issue_comment: sha256:f8d2e97b2ff3206d2ec4e89f408c21105d0c7279f170fa317b79564f78afb05a
  add_issue_comment_reaction: sha256:6c1e2310695477c412c88e0ddaa4807eb1649b6f553ec38718ff2880dab9913f
  add_pull_request_review_comment_reaction: sha256:d51cf72fe3b6c631b38c46e213c75f910b4dc095fa13eb4b0ed449776ccb7d47
  assign_copilot_to_issue: sha256:8ba6b7ef3aeb675fe871c8c6dd9ceea848f0737d4a46ab9741e4034b49ced443
  assign_copilot_to_issue_with_intent: sha256:9453cb40d352b780505e4d524dbba6dbcf0f3067716641a4aa042b3c2d0aeeac
  create_branch: sha256:64f2c082fbe6685f2b5fe36f062051b72f591edd0ae80826ecae90452a118864
  create_gist: sha256:83f3c6a67865806780e9b54e04707e86b59d044eb61727ff4075bbe1e477ecb7
  create_or_update_file: sha256:0853ba130d6c281bed1f4c455efd2790e6d769b69a983cdf019ec763ce37648f
  create_pull_request: sha256:263b05ff01746b2cc73bc347a1d8f6cdd4fa7ea76188cc5b12c597948d9abf6d
  create_pull_request_review: sha256:816ada67bcf37ca3b8548886fb9d56c040ba13de2dd61d5bb911d62dd1305caa
  delete_file: sha256:1beede13110ed2d0e9a40935a30d41db3b82fccb938ed4f7b81a7cd146090e27
  delete_repository: sha256:e72fdb3d4e5aeb808c6bb139b8ee24943f8837889017bc541a70879414065065
  discussion_comment_write: sha256:461bbadd629b86bf7d0345292408449f402e55ec15cb952e16c8469c1023717e
  get_code_scanning_alert: sha256:c345a192b18b12e68cdbd5e2fb74c23365de0b561bfc0647f690738c27bc512c
  get_dependabot_alert: sha256:138c313d3245a8829b62edf0e76c74c4ff971a9ca66a098c63c9d94a25087076
  get_discussion: sha256:3e4bfd6b70bc9fcdced38e0b55df43ecc3dbceaf2dae5b1d5ba4a5b84751aed3
  get_discussion_comments: sha256:3fd6cc7c79908f31a7701c2d3280641c895fa4d1e2fb161950304ae9a9658463
  get_file_contents: sha256:be2bff06d2540e53cba8dbc817660588960cfa5e93e98085d770ddd1eae9a066
  get_gist: sha256:bed16ca4ddda2fe7611e45bad17c62959ffa76df901e99e37a84efad8d4aebfe
  get_global_security_advisory: sha256:f385e7d466afd9b7ad38265eed625bd2d4ff12564b7a895ac7f1199f0d5dd492
  get_job_logs: sha256:14ed8eb72b3ae34f664c0ee5f68766dbc529f769c7e9c59bbb80ff1b0cd48e85
  get_latest_release: sha256:05265fb7ddb091b98d8d5c0afeedbb2018d74a7bac1deb655c11d774a3d18a77
  get_me: sha256:6f785484d07a700f889eab15d256545845f3f02917b6f10721970b8b30a03030
  get_repository_tree: sha256:5ee85617717c683d47077ebd1aa1ef2612dec3a5d7075a53aeb25798b77f616c
  get_tag: sha256:bdf935fea6ba83ff89c8dc2e59b3bf435dc8e7e2016474bf05f2118c61fb6f59
  get_team_members: sha256:788e8f29278a155ae158cf69d610a67a87bd2d0cd3ec203e2169065371711885
  issue_dependency_write: sha256:cde694dc575a128a0395ff402da365e0ef2a5df7dd6934e32439b10610ad1c97
  issue_read: sha256:f3d3bac7b230fe0c8535d0689345608022ba81b1d3241fb02d08e0b719609d58
  issue_write: sha256:daa19d8451c9a06f16dfbc2d8d71e34f3ce7c71c64dcb6c245421aa59a17be42
  label_write: sha256:911915c4cae0ad43ff88e0ddc65cc47d95ffb1da3ed4b5dbafd45057b5fa5c94
  list_branches: sha256:8f969f8df8f8313c35ee526f8a6430ce7a59f3f96cb890a8c08bcf03456b0db4
  list_code_scanning_alerts: sha256:1901cfb95bba8a1f6b815c467792be9b36a9fc10a15db890f7a5ea25aec51386
  list_commits: sha256:99c633f38f6b6f1882afeb4e18063041b8aa7dd7d6426f9f3939ee48538965cc
  list_dependabot_alerts: sha256:9a55d397eaf733ff8b36e0ca99a2119ef1763f542dd619b29c10688c404a16aa
  list_discussion_categories: sha256:9fec5d4888637c73544b351c006eead427c0ed33e0dfd4048b8cebcf1ad88e4b
  list_global_security_advisories: sha256:68f04ee213ac2c3388e4f6d10bb8677fcfa599814ab093538a9186e901491542
  list_issue_fields: sha256:c984e978c36731d84928e5842386378a5f682ae970e7f15d0060066f82799014
  list_issues: sha256:b602e5e96aa6d2677ed07ca875ae38986e658d94c671645024b205d9f04320a1
  list_label: sha256:a2329c994a8dd2ee8222b9f02d5d89bf346addc3ee57fe4dfcfff1811f550f6e
  list_notifications: sha256:0c9d59bbe18d14966b32d21d16e57dd1484c3f2558bc40f618f0d0d4bc42277e
  list_org_repository_security_advisories: sha256:ebb1407c2d90b15242252eddf73590c6c97d3891bbb230db3a361c7036f241dc
  list_releases: sha256:c531dbf898fcac23fa9559b39892d915e39423e48bd58d88cd0bceecd5f30ade
  list_repository_collaborators: sha256:a42853d0459f8ee77fe03ad7163d9b1d523ef20ddd3e678c4a16ddbaf9bc8178
  list_repository_security_advisories: sha256:cfd041b2f631d9c4e8364964b1bd259ab491beb9fb7c562c827c0b0c5b05dea8
  list_secret_scanning_alerts: sha256:4fbcac51ed248aacc1bd2b49619c71ec26229368043f40c3ec34ae311f354a5d
  list_tags: sha256:269133657a7a4ac97950078b2d8c961233a4ec219f8253134b5234beb6ccf9ca
  manage_notification_subscription: sha256:b444fa93f59d05479f497ea25dbfa0afb977f927b712fe0118ccaca402154229
  merge_pull_request: sha256:d3224a6a07c44a5969d0d5e3e9fdd502903e83748b249a3b73342528f031bf8d
  projects_write: sha256:05e478ec75161b94f07a8624b881230eb428360c4157d98b9cd15af48e5e2a3d
  pull_request_read: sha256:320aa53e22f0f90fef6485a43491b1b350d76c9d414dc6645e57f16e15d2c44e
  push_files: sha256:f5a20d0d5ecdd3ccbaad3495a0cef54833a583671ca8815f71392ff3152138a3
  remove_sub_issue: sha256:305469b906eed28fe99d24a391d2b655fde6c6ed52aaa4966822f44d53f830e0
  reprioritize_sub_issue: sha256:494941b0d5756d8b4d1c37081ac865755be69798487bb99777ce8f7ba99c1cd8
  request_copilot_review: sha256:53db781cfa6d2ad856107aa6a100dd3bad205be6cef380b45885515015ee4d3b
  search_code: sha256:33e829c6a2c7e0ce3c1c79ed8f0245a4fd2712e37ac0875648c2e7001ef40a51
  search_commits: sha256:57db6cf3631459bfe921c28c4f8e0bcaf92d8f09f93b2901518433142e40ff44
  search_orgs: sha256:d90b3cfd235dce1b4f805e85e5d6a6313ff44542195c89f50d67686adc1e76a5
  search_repositories: sha256:cfc01ab387d3f7a0540b7247adc3184678067bc502f050ca800db69536b321bf
  search_users: sha256:1ff469d0da330442db71791951cbe0a642e8dcbfe55ae5fa789da999375fefec
  set_issue_fields: sha256:c0fc671b1bc7820fa6bafe94245417d5cd3283050db5880dd759153dbf06bf4f
  sub_issue_write: sha256:3936909c4f150b82a422e17c038a2955951beef7e4c9dffaf6591b1d699aa30e
  unresolve_review_thread: sha256:3afa1f08268e915b6580ddd4b7532d19e6f5be1c1e4fa149e591bbe515c3025d
  update_issue_milestone: sha256:55255ee7528250f28872a0c4c02e810c798e6fc29b888e99a01bc6a48203f87f
  update_issue_state: sha256:09e6310d4961a62441bba503eec99574823429697b106a8c75860ad8d3ec474c
  update_issue_title: sha256:4565ba42ff2ec6bcf112a1563a282671b8b967b2d9c5b537b3fcbac9f7bbceae
  update_pull_request: sha256:8bd8ee67c74b3406a05375e156303c8122015b0bf96859a4c8b383e29936a599
  update_pull_request_body: sha256:87ed513cc81e15de016c2043032731babdf102d96f7d8fe2c0f9311b3442597d
