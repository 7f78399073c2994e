# Model-labelled.
# For the community's server, not GitLab's hosted one: its default tools, and the everyday ones of its other toolsets.
# The place is the project, and its audience stays unknown. No result is read, since the argument jmespath lets a call
# rewrite its own result. A line that starts with / is a quick action, which can merge, approve or move.
version: 1
title: GitLab
labelled_by: model
packages: ['@zereight/mcp-gitlab']
versions: ['3.5.3']
reported_names: [zereight-gitlab-mcp-server]
config:
  command: npx
  args: [-y, '@zereight/mcp-gitlab@3.5.3']
  env:
    GITLAB_PERSONAL_ACCESS_TOKEN: '${GITLAB_PERSONAL_ACCESS_TOKEN}'
    GITLAB_API_URL: '${GITLAB_API_URL}'
tools:
  - &read
    name: get_project
    labels: [private, untrusted]
    targets: &in_project {repo: [project_id]}
    places: {reads: [&project {kind: project, id: project_id, ignore_case: true}], quotable_links: true}
  - {<<: *read, name: get_branch}
  - {<<: *read, name: get_branch_diffs}
  - {<<: *read, name: get_commit}
  - {<<: *read, name: get_commit_diff}
  - {<<: *read, name: get_draft_note}
  - {<<: *read, name: get_file_blame}
  - {<<: *read, name: get_file_contents}
  - {<<: *read, name: get_issue}
  - {<<: *read, name: get_issue_link}
  - {<<: *read, name: get_label}
  - {<<: *read, name: get_merge_request}
  - {<<: *read, name: get_merge_request_approval_state}
  - {<<: *read, name: get_merge_request_conflicts}
  - {<<: *read, name: get_merge_request_diffs}
  - {<<: *read, name: get_merge_request_discussion}
  - {<<: *read, name: get_merge_request_file_diff}
  - {<<: *read, name: get_merge_request_note}
  - {<<: *read, name: get_merge_request_notes}
  - {<<: *read, name: get_merge_request_version}
  - {<<: *read, name: get_milestone}
  - {<<: *read, name: get_pipeline}
  - {<<: *read, name: get_pipeline_job}
  - {<<: *read, name: get_pipeline_job_output}
  - {<<: *read, name: get_release}
  - {<<: *read, name: get_repository_tree}
  - {<<: *read, name: get_tag}
  - {<<: *read, name: get_wiki_page}
  - {<<: *read, name: list_branches}
  - {<<: *read, name: list_commit_statuses}
  - {<<: *read, name: list_commits}
  - {<<: *read, name: list_draft_notes}
  - {<<: *read, name: list_issue_discussions}
  - {<<: *read, name: list_issue_links}
  - {<<: *read, name: list_issues}
  - {<<: *read, name: list_labels}
  - {<<: *read, name: list_merge_request_changed_files}
  - {<<: *read, name: list_merge_request_diffs}
  - {<<: *read, name: list_merge_request_pipelines}
  - {<<: *read, name: list_merge_request_versions}
  - {<<: *read, name: list_merge_requests}
  - {<<: *read, name: list_milestones}
  - {<<: *read, name: list_pipeline_jobs}
  - {<<: *read, name: list_pipelines}
  - {<<: *read, name: list_releases}
  - {<<: *read, name: list_tags}
  - {<<: *read, name: list_wiki_pages}
  - {<<: *read, name: mr_discussions}
  - {<<: *read, name: my_issues}
  - {<<: *read, name: search_project_code}
  - {<<: *read, name: list_project_members, labels: [private], places: {listing: true}}
  - &search {name: search_repositories, labels: [private, untrusted]}
  - {<<: *search, name: list_projects}
  - {<<: *search, name: list_group_projects}
  - {<<: *search, name: list_group_merge_requests}
  - {<<: *search, name: list_todos}
  - {<<: *search, name: search_code}
  - {<<: *search, name: search_group_code}
  - {name: whoami, labels: [private], targets: &no_project {repo: []}, places: {listing: true}}
  - &plain {name: help, labels: [], targets: *no_project}
  - {<<: *plain, name: discover_tools}
  - {<<: *plain, name: health_check}
  - &variables {name: list_project_variables, labels: [secret], targets: *in_project}
  - {<<: *variables, name: get_project_variable}

  - &write {name: create_branch, labels: [writes], targets: *in_project, places: {writes: [*project]}, destructive: []}
  - {<<: *write, name: create_label}
  - {<<: *write, name: create_wiki_page}
  - {<<: *write, name: resolve_merge_request_thread}
  - {<<: *write, name: unapprove_merge_request}
  - {<<: *write, name: update_label}
  - {<<: *write, name: update_wiki_page}
  - &note
    <<: *write
    name: create_issue_note
    overrides: [{when: {body: &quick_action ['[/]*', "*[\r\n]/*"]}, labels: [privileged]}]
  - {<<: *note, name: create_draft_note}
  - {<<: *note, name: create_merge_request_discussion_note}
  - {<<: *note, name: create_merge_request_note}
  - {<<: *note, name: create_merge_request_thread}
  - {<<: *note, name: create_note}
  - {<<: *note, name: update_draft_note}
  - {<<: *note, name: update_issue_note}
  - {<<: *note, name: update_merge_request_discussion_note}
  - {<<: *note, name: update_merge_request_note}
  - {<<: *write, name: publish_draft_note}
  - {<<: *write, name: bulk_publish_draft_notes, overrides: [{when: {note: *quick_action}, labels: [privileged]}]}
  - &described
    <<: *write
    name: create_issue
    overrides: [&acts {when: {description: *quick_action}, labels: [privileged]}]
  - {<<: *described, name: update_merge_request}
  - {<<: *described, name: create_merge_request, places: {writes: [*project, {<<: *project, id: target_project_id}]}}
  - {<<: *write, name: update_issue, overrides: [*acts, {when: {confidential: 'false'}, labels: [privileged]}]}
  - <<: *write
    name: update_issue_description_patch
    overrides: [{when: {patch: ['[/]*', "*[\r\n]/*", "*\n+/*"]}, labels: [privileged]}]
  - <<: *write
    name: create_or_update_file
    targets: &in_file {repo: [project_id], file: [file_path], branch: [branch]}
    overrides:
      - &runs_later {when: {file_path: {list: repository_controls}}, labels: [privileged]}
      - {when: {previous_path: {list: repository_controls}}, labels: [privileged]}
  - {<<: *write, name: update_file_patch, targets: *in_file, overrides: [*runs_later]}
  - <<: *write
    name: push_files
    targets: {repo: [project_id], file: ['files[].file_path'], branch: [branch]}
    overrides:
      - {when: {'files[].file_path': {list: repository_controls}}, labels: [privileged]}
      - {when: {'files[].previous_path': {list: repository_controls}}, labels: [privileged]}
    destructive: [{when: {'files[].action': delete}, severity: recoverable, says: 'Deletes files from the branch {branch} of {project_id}'}]
  - <<: *write
    name: delete_branch
    destructive: [{severity: irreversible, says: 'Deletes the branch {branch_name} of {project_id}'}]
  - <<: *write
    name: delete_issue
    destructive: [{severity: irreversible, says: 'Deletes the issue {issue_iid} of {project_id}'}]
  - <<: *write
    name: delete_label
    destructive: [{severity: irreversible, says: 'Deletes the label {label_id} of {project_id}'}]
  - <<: *write
    name: delete_merge_request_note
    destructive: [{severity: irreversible, says: 'Deletes the note {note_id} in {project_id}'}]
  - <<: *write
    name: delete_wiki_page
    destructive: [{severity: recoverable, says: 'Deletes the wiki page {slug} of {project_id}'}]

  - &privileged {<<: *write, name: merge_merge_request, labels: [privileged]}
  - {<<: *privileged, name: approve_merge_request}
  - {<<: *privileged, name: cancel_pipeline}
  - {<<: *privileged, name: create_pipeline}
  - {<<: *privileged, name: create_release}
  - {<<: *privileged, name: create_tag}
  - {<<: *privileged, name: fork_repository}
  - {<<: *privileged, name: play_pipeline_job}
  - {<<: *privileged, name: protect_branch}
  - {<<: *privileged, name: retry_pipeline}
  - {<<: *privileged, name: retry_pipeline_job}
  - {<<: *privileged, name: unprotect_branch}
  - {<<: *privileged, name: update_default_branch}
  - {<<: *privileged, name: update_project}
  - {<<: *privileged, name: update_release}

fingerprints:
  merge_merge_request: sha256:65448c799ecdda0280a5e37062024b812a5901c11a0c9a5b708af3ab9db9d941
  approve_merge_request: sha256:5b17259b886c24effc374532ffe73045085d025375dad72510bf9743bd4a4524
  unapprove_merge_request: sha256:cb420b65e68143607d53bb2f2a0e0be489f1324a8cb88d7239025cc3d5a676f9
  get_merge_request_approval_state: sha256:385aa25b72a4ec0720dba771b904ce7ed5a22c131abf8e114ca1755478c9f0d1
  get_merge_request_conflicts: sha256:321787a50f20925e6df7c12a27a3b66959bc9422ffd67c77862ce06428b38fc5
  list_merge_request_pipelines: sha256:f522f7a36e3e6422e8d54b2f7132735e12f3b24d0e12f5e76c84e52660d11150
  create_or_update_file: sha256:71b9c48ee88ee54fa8a6803d9d7f0ed69e69a79985639014307e856c424c494d
  update_file_patch: sha256:a097520185da77bcbf5bea9f22856cfe71abbd300481a117c2992fc109dbac6b
  search_repositories: sha256:d937d395287ce05d1f94498f65c46835e7cf7483435d5a2e3c9c500de84e339a
  get_file_contents: sha256:c06dc6472bb9f673613307d99a264d7f8c57f98d85ce294bbb6283e800e4f49b
  push_files: sha256:0c182228ab5e616184d258816264e1b28351490c9c13468c93b813245862eb73
  create_issue: sha256:b3a368c8f0436671c0c41f7d0d6c8e0f1db2fb3020820b17d7394962dc0b3081
  create_merge_request: sha256:6f8600bd3e8d4b81f79d08e1c3e1d95311ec08989d501fe56051f396c1d98263
  fork_repository: sha256:e2e7a28b78c8d153f28a487a5f2c2f37f7b6b18a63e488d6f876f3c77cce446e
  create_branch: sha256:b8278626bff773a1a0945310092602dac7d0b1b15c322e80d3791ae60137baa7
  get_branch: sha256:8d5fc48d0092b48545c96952d235cdd69845fce0ddee23ba459a986c3f9f949d
  list_branches: sha256:a2b6bf962d401438989c6b1d937a61a652acadd32cd95fa135eb4d7d93dc04ff
  delete_branch: sha256:36f322e40a0dd669e900b3e42c69043d77f14bece46a9157844fbb061901884f
  protect_branch: sha256:b138524a6cb03f8e5a4fd13c666ad745eb7eb879f159e465003c482738f04e2b
  unprotect_branch: sha256:f0d95f3c9c5fe503c6fcc829089929e32479dafb8e1ea223f89acae7bee37328
  update_default_branch: sha256:13aa5af67be17a90b003ed231ee0d218652aeee8df5954128aae7e79a049c367
  get_merge_request: sha256:ec5c16d974437f58fa0dcf4764534b16445baad294689a93b72aefa723eeb8d3
  get_merge_request_diffs: sha256:b5fcd5a45b4722421c06239439e7e77a90914f5b887f93c6409cde1330a0b2e2
  list_merge_request_changed_files: sha256:ee34a2cec8dadaccc268ac36d56565966f809c2efc3caba229079624930287dd
  list_merge_request_diffs: sha256:b9fd42e1a27007aaa87d9ebf79aedd81974865a113e86c5d7a545590f10fc3e1
  get_merge_request_file_diff: sha256:48707f08a18ef12f83b76cf5e3e94ec6c06e8d003e9371927a17e07d657c61b7
  list_merge_request_versions: sha256:5ddd1eee5229ec3132fda9ef7413d4602ecaa89896595b30a189f8058d9e2be0
  get_merge_request_version: sha256:2275db4877169a6d5d388dabde41e968abaa449ca6894fdb3b1c0498a519d1c7
  get_branch_diffs: sha256:f181c1201c81056edf8dcab0fa34064cd0502f55f8bdf42cf9534466104de5f2
  update_merge_request: sha256:589cc9f144afcabc1e6828560337b6fd8d081d53bea028a1bf7ef3c29db20fbe
  create_note: sha256:dfacc61f27ab42a72add5d0ce2477990656cfd9e0a8e24c88a334398a4b6b681
  create_merge_request_thread: sha256:fdc120d355a3fddf3a45c71baca5e53549e5a53bb7401a20d25e307f6eea37d7
  resolve_merge_request_thread: sha256:324b14bad0765e688fc98f99ef0113e9cd35c76c12ba609da32d7426219a4584
  mr_discussions: sha256:12581971abdf88013bf4e09607fe68d602ad1dc289f4bd64ee29f484b37f8606
  get_merge_request_discussion: sha256:efc6984b7b699e7cb48502bde7eddf96c75ff8ed065a30e20f842a18e4afa5a7
  update_merge_request_discussion_note: sha256:1d1c1d6384993a8ce9d57479c99310abb970f0a2848834382721fcdc694e957f
  create_merge_request_discussion_note: sha256:28d3b3aee32b0ed761d938fb14d49a34ec6fce97d07922ad90bf0a685533e456
  create_merge_request_note: sha256:69333e4c59f45e88d4dd4401a80016a7bc1e157c4e4ab5a408c2ed685a950a56
  delete_merge_request_note: sha256:7b25cf8ff590073e83c696831666d3c0ee9c2d264400480f8e62677e1f00bdfd
  get_merge_request_note: sha256:8c0a70fb891b7e0ac5e713c0989bcf7ad4e732bbd64ab522ae3f3b4c68b1d95a
  get_merge_request_notes: sha256:c9e3c69b56c63f9e159476331f599ee10524f7389c2c6c8e1d74b1c91200cace
  update_merge_request_note: sha256:7f506a9be9c0da3de6c108df2220c05b004a284c039776fd2e97022ff3d64bcb
  get_draft_note: sha256:01a4422cb7339dc6a024877c18a5155317290beadc881d1c3b588b11ef5617b3
  list_draft_notes: sha256:12ffed31d44efd7c432981d7bf0a480cebf0e2ce5446173ced6b416e0f518911
  create_draft_note: sha256:f6e5c9fe010060f364cd8486b697205a0279d119f0ff058ab1b1410ccae3832b
  update_draft_note: sha256:1b51ab758120bc56837b821271b557addc4e5819711d20023c5516db813dfa02
  publish_draft_note: sha256:219695a4b605d2540df836318f3d57590857a641cdf119c79d8f1a76bf800093
  bulk_publish_draft_notes: sha256:6c8eb226e3ac43b4542b442841398303b9791c0346677dc8745652d65f759b79
  update_issue_note: sha256:50ef19bffb1f44db399517cbf29d30b3efcad455fe3694648cd11d543777b3f4
  create_issue_note: sha256:4a21793a70053e26efd2ef9abec1967e5a1155b8396180ef29a570d8a6a0aa85
  list_issues: sha256:6549ef454fb88f06bde3137f619ece710d8d1c9443004465b07d7a5cdc3cf8c7
  my_issues: sha256:19acd61db963f7b7924adf434f83535f348a40b17d0953a86cbe05db598b4caa
  get_issue: sha256:009da812933ceff7b3d1c224b437a341fabcab9c319e0d98b293055297b34ab8
  update_issue: sha256:73d8f26d8dbfe23cc6872fb11ae315b47e990cd2cc4a475b48c217a401df5d8a
  update_issue_description_patch: sha256:f27ab589501e6b1adc14d552e7beb855d41f188be9fcb3b10c90680e703c68f9
  delete_issue: sha256:ae5dcd3e1877f358922d87657017bb9973804b3961a74e9192a0e8094105e8f8
  list_todos: sha256:ed7a9625a885995a4c1c1062e588a9d7511ab9dbc13c7aea48c1b2fdb9949c25
  list_issue_links: sha256:c0a0cdea4f172854d26e0371d4778887aa9a96bdb1b9b6955dc2533bd78cb509
  list_issue_discussions: sha256:781fc5c55f2c81ab8cefc8c95b54d536d0db365f1166fe9162ffc2ab4f8e7986
  get_issue_link: sha256:a818e13edda0705a559517e82b2e0d7fbf802c6a66b889009b7f7d8b337ad998
  get_project: sha256:4c253ea376d4bf820de5315f90c2a4a7423e5f5b92cd7164140e924c2c99a286
  list_projects: sha256:c3d1642039aa1e7e2163374e80283b4379b843c31c032a2b5efce03d06bb9eb2
  update_project: sha256:84ca104ec9c21be1905e96986fcdbe1a01e9274f6b2b0fc4072216f70a486966
  list_project_members: sha256:70da48e1d5195b51cf246cf076ac38273085ae23a6f5aae117c2a641528c9a3f
  list_labels: sha256:ae1a1cf00b43ca378e6f09923a81019364ad51cf77a5b30827930b99840adac7
  get_label: sha256:5c5da53056ea7e50601b5d7b93d79d1da0111ea541b35b930a9a17b23971e15f
  create_label: sha256:9ba009923fa8cae368a4e3789b7f3182e98284a64d41460b72b83fea9cb275e2
  update_label: sha256:9e22a98c7ba76e9585bf277602363bf38e903ceb8a1517aa7c1ff36bcf1fa3e9
  delete_label: sha256:e31a3372a8dd3fb3c6211bb339a88c17769ddbb6a6b9ee1768ef953a63b73b55
  list_group_projects: sha256:eb3d06a1651648479d4f96771ab25e3aa341d069270a99186e4dc998b93cfad3
  list_wiki_pages: sha256:88f8914b050c60d6a39bcd32e2c11893f450deaa35b8224835ab7b84dca955b8
  get_wiki_page: sha256:d0259613d4a23f8c28d38b1a672fae72ffb44fa6c4605b89c17fc9ddb61c10b6
  create_wiki_page: sha256:dc341bc3102f308e401d3516edd116b1267340befd4e0580b3fb4e0e484e294f
  update_wiki_page: sha256:8eb567c4bf13748f3df3ea20c4c7bc203db27c352888a9164c5c80c2733595fa
  delete_wiki_page: sha256:d5e4b19666e83e8897d4a55df03e5ef2885eab98e002694f693336e487270f7d
  get_repository_tree: sha256:83cc1e8180fa03386d856083041e8057a7d0c8f1a046492bdaaae4c5dba6d1a9
  list_pipelines: sha256:786f5f16beba218b5d4d5171b1d15aa907eddda652b0650aac220b4449b4f859
  get_pipeline: sha256:051f544fe9dc2495a3d9652e9276817407b2cf5a40a641096a4e8103ce88957d
  list_pipeline_jobs: sha256:308dfe85fe14d42fe298acd99129005bdcf35a5746a035a00419475cfbcff693
  get_pipeline_job: sha256:7eb26852bbba1f3b7b003d40c3d670c393b2999904a85b12afa0d3109a77cf60
  get_pipeline_job_output: sha256:c1eb61bd6e667502e9ad69631ddeae1794e99d164f1aad5fb05f9a04f46172f2
  create_pipeline: sha256:a88acf9f7671fd5ece44d72ee9425952d89bb803fd3ad31ca079336b26d89152
  retry_pipeline: sha256:7f216fc7bb218283b1dfc8fe53ceef0b6080ca1854ae70fefb509047fc207c7d
  cancel_pipeline: sha256:b2bd5a25c2eb043c5473ff7be48e20824cfa8af77bf4613833921ca7d66e316c
  play_pipeline_job: sha256:41609a66582d36bb29cce9d5f8f63ab9d29fa0d7725fb6bd0a47f5ac04eef03d
  retry_pipeline_job: sha256:6afeb6b3fa9e1aae4c776ebfba0e070f04e1adb3faf8306a709388b177b01e94
  list_merge_requests: sha256:a7b9e31d9bce79bf6e64bc7fd1974980030e4ebb6e9de7c206294099744d026a
  list_group_merge_requests: sha256:0afd5f97680a389f8d175de0b8ffb63db93208922fccb3ab796a8e4c43cb6778
  list_milestones: sha256:06ac19e2fb0121f0de43237a66e7885042da9cf443fbc454c9cc350e3e5133b4
  get_milestone: sha256:13832447db96e3a6fa66ed88c14b62d3269b4ffaba2591e623eee2842b21e101
  whoami: sha256:ad43793445dc8c73eb57ed06cb4c609106c7c658867475358acb26d0282b48d0
  list_commits: sha256:ca701fa2e80ed156f64e62760382a510928e762f407b534d8b1d800ac324f680
  get_commit: sha256:54a0cc764690d03abb1ae4dc26f484eeadd1ddd33dd03c3c491c5f7c42477783
  get_commit_diff: sha256:7c137a07485d94b2518e7ba82e6bc2ce7732332f5cc153e2e7ed89df06830adb
  get_file_blame: sha256:cc5464f2f025ac28ff12a02af96424b68b84b49fd2a4c467d1494ebe6a6217ff
  list_commit_statuses: sha256:bacacd7ad25ea9b47f9e264307084b9ad0b0ff0dcecd5382e5184dc572f8d9e2
  health_check: sha256:a1c0748fe96a9c04e9213d850aabe9fd32232a4bacf75b47c74b972b9dacae7d
  list_releases: sha256:65f597d2b7102f4ad2af738cfd0d4be425c50cf0126bacfca776c2b3e13fc7e5
  get_release: sha256:a9f2f45cd956797e56273a0f700a2f2cd4bea6b20b487b7034b427ea88c628fd
  create_release: sha256:4dc0cef85968e7163ad4c4cf72c166b760b2b28adecc5bf9f7a8e1ba57e65220
  update_release: sha256:f04f3c3ea2e1d8dec06b3c21ef93399ada687d08357ad09a88976c9caf859fbb
  list_tags: sha256:a69a4968bbe64a0c14383bdcb295573acf7f7b8a80cd4b80503342a4ec72ed4f
  get_tag: sha256:084f3f972433cc8b18cb0ac85bf009ebc8ab62403945264fe4ad1ba86c752aeb
  create_tag: sha256:5517ab38c381cd9153b0dbbf48127484621c7811eccf7009641b2a2d545964ec
  search_code: sha256:ea79c407af04f2fae11931a10b230b92e68e2fb6c8e17d74890cde60b13b3f34
  search_project_code: sha256:3f0d9f926cb73cf881cdd27a89a85ef9f119cb05133de555369832bccec38a65
  search_group_code: sha256:7828f8e487fabc5dbd64f67b31a698baf2860ae3c727e0661c5f6e4f2c5254e1
  list_project_variables: sha256:6180b032b08ffb6e9cda808de5217d4314bf7dfac64ee0d2fd4c8729bc2c3a2f
  get_project_variable: sha256:5fa5bc1e06c7735a678fc549a5b322226f22e08ba043fd4449a09abce41a5554
  discover_tools: sha256:cb4e258ae233a1a4b0c14bca22c2ba1889ea316f14dfc9afa515358cd779a309
  help: sha256:11dbfda48e6be8f3809b6604d9b0e6231a08e4df817d7ac58478afc48b0c92df
