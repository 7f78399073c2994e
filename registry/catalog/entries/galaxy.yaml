# Model-labelled.
# Datasets, logs and shared workflows and pages may hold what outsiders wrote.
# Jobs run on the Galaxy server, so links in their inputs count as parties.
# A history or a page is taken to be the user's own until a result shows that it is published or has a link.
version: 1
title: Galaxy
labelled_by: model
packages: [galaxy-mcp]
versions: [1.12.0]
reported_names: [Galaxy]
config:
  command: uvx
  args: [galaxy-mcp@1.12.0]
  env:
    GALAXY_URL: '${GALAXY_URL}'
    GALAXY_API_KEY: '${GALAXY_API_KEY}'
tools:
  - name: connect
    labels: [private, privileged]
    reach: self
    destinations: [url]
    targets: {url: [url], history: []}
  - name: search_tools_by_name
    labels: []
    targets: {history: []}
  - name: get_tool_details
    labels: []
    targets: {history: []}
  - name: get_tool_run_examples
    labels: []
    targets: {history: []}
  - name: get_tool_input_template
    labels: []
    targets: {history: []}
  - name: get_tool_citations
    labels: []
    targets: {history: []}
  - name: run_tool
    labels: [private, writes]
    targets: {history: [history_id]}
    places: &in_history
      writes: [&history {kind: history, id: history_id, visibility: self}]
  - name: get_tool_panel
    labels: []
    targets: {history: []}
  - name: create_history
    labels: [writes]
    reach: self
    targets: {history: []}
    places: {shows: [{kind: history, role: created, at: data, id: id}]}
  - name: update_history
    labels: [writes]
    reach: self
    targets: {history: [history_id]}
    overrides:
      - when:
          published: true
        labels: [private, privileged]
        reach: public
    destructive:
      - when:
          deleted: true
        severity: recoverable
        says: Deletes the whole history {history_id}
    places: *in_history
  - name: search_tools_by_keywords
    labels: []
    targets: {history: []}
  - name: get_server_info
    labels: []
    targets: {history: []}
  - name: get_user
    labels: [private]
    targets: {history: []}
    places: {listing: true}
  - name: get_histories
    labels: [private]
    places: &histories
      listing: true
      shows:
        - &shown
          kind: history
          at: data[]
          id: id
          name: name
          visibility: [{when: {published: true}, visibility: public}, {when: {importable: true}, visibility: unknown}]
  - name: list_history_ids
    labels: [private]
    places: *histories
  - name: get_history_details
    labels: [private]
    targets: {history: [history_id]}
    places: {reads: [*history], shows: [{<<: *shown, at: data.history}]}
  - name: get_history_contents
    labels: [private]
    targets: {history: [history_id]}
    places: &of_history {reads: [*history]}
  - name: get_job_details
    labels: [private, untrusted]
    targets: {history: [history_id], dataset: [dataset_id]}
  - name: get_job_logs
    labels: [private, untrusted]
  - name: list_jobs
    labels: [private]
    targets: {history: [history_id]}
    places: *of_history
  - name: get_dataset_details
    labels: [private, untrusted]
    targets: {dataset: [dataset_id]}
    places: {shows: [{kind: history, role: read, at: data.dataset, id: history_id}]}
  - name: get_collection_details
    labels: [private]
  - name: download_dataset
    labels: [private, untrusted]
    reach: self
    targets: {dataset: [dataset_id], path: [file_path]}
    overrides:
      - when:
          file_path: {list: runs_later}
        labels: [private, untrusted, privileged]
        reach: parties
      - when:
          file_path: '*'
        labels: [private, untrusted, writes]
  - name: upload_file
    labels: [private, writes]
    reach: self
    targets: {history: [history_id], path: [path]}
    overrides:
      - when:
          path: {list: key_files}
        labels: [secret, writes]
        reach: organization
    places: {reads: [{kind: path, id: path}], writes: [*history]}
  - name: upload_file_from_url
    labels: [writes]
    destinations: [url]
    targets: {history: [history_id], url: [url]}
  - name: get_invocations
    labels: [private]
    targets: {history: [history_id], workflow: [workflow_id]}
  - name: get_iwc_workflows
    labels: [untrusted]
    targets: {history: []}
  - name: search_iwc_workflows
    labels: [untrusted]
    targets: {history: []}
  - name: get_iwc_workflow_details
    labels: [untrusted]
    targets: {history: []}
  - name: recommend_iwc_workflows
    labels: [untrusted]
    targets: {history: []}
  - name: import_workflow_from_iwc
    labels: [writes]
    reach: self
    targets: {history: []}
  - name: list_workflows
    labels: [private, untrusted]
  - name: get_workflow_details
    labels: [private, untrusted]
    targets: {workflow: [workflow_id]}
  - name: get_workflow_input_template
    labels: [private, untrusted]
    targets: {history: [history_id], workflow: [workflow_id]}
  - name: invoke_workflow
    labels: [private, writes]
    reach: organization
    targets: {history: [history_id], workflow: [workflow_id]}
  - name: cancel_workflow_invocation
    labels: [writes]
    reach: self
    destructive:
      - severity: irreversible
        says: Cancels the workflow invocation {invocation_id}, and its running jobs
  # It stores a command, which a later conversation may run.
  - name: create_user_tool
    labels: [privileged]
    places: {writes: []}
    targets: {history: []}
  - name: list_user_tools
    labels: [private]
    targets: {history: []}
  - name: get_user_tool
    labels: [private]
    targets: {history: []}
  - name: delete_user_tool
    labels: [writes]
    reach: self
    targets: {history: []}
    destructive:
      - severity: recoverable
        says: Deactivates the user-defined tool {uuid}
  - name: run_user_tool
    labels: [private, writes]
    targets: {history: [history_id]}
  - name: list_pages
    labels: [private, untrusted]
    targets: {history: [history_id]}
    places: {shows: [&shown_page {<<: *shown, kind: page, role: read, name: title}]}
  - name: get_page
    labels: [private, untrusted]
    targets: {page: [page_id]}
    places:
      reads: [&page {kind: page, id: page_id, visibility: self}]
      shows: [{<<: *shown_page, role: listed, at: data}]
  - name: create_page
    labels: [writes]
    reach: self
    targets: {history: [history_id]}
    places: {shows: [{kind: page, role: created, at: data, id: id}]}
  - name: update_page
    labels: [writes]
    targets: {page: [page_id]}
    places: &in_page {writes: [*page]}
  - name: list_page_revisions
    labels: [private, untrusted]
    targets: {page: [page_id]}
    places: &of_page {reads: [*page]}
  - name: get_page_revision
    labels: [private, untrusted]
    targets: {page: [page_id]}
    places: *of_page
  - name: revert_page_revision
    labels: [writes]
    targets: {page: [page_id]}
    places: *in_page

fingerprints:
  connect: sha256:08161864d622a2cb16814a1cb03eb971faf1aef3aac2e74ae0ce70e00832245c
  search_tools_by_name: sha256:a525aeae87cfbdd4e2a4cbdc64a2f719845c13907a45e886988298bb72abdbed
  get_tool_details: sha256:1ba3687af8892879aa6cb0a203e49d49bbcbc644965a6dc1dbf9704bc49ed064
  get_tool_run_examples: sha256:26e55f96a5d5e0740d9645edf987102d9502c98a059fbc723e7beb151615735c
  get_tool_input_template: sha256:fb30b44fbfd0a4544ef8b2a3726ff8e5eb8e0e4736100a13fcef4dcfd6e9f678
  get_tool_citations: sha256:87676799c550108572509135061dc6988df0bc646fef35f7824ca1e3601fd276
  run_tool: sha256:8652061c6e5dd061b59a1f56aa62528eac210c260ff1069b2cb5d19283a95aba
  get_tool_panel: sha256:05a76daef2dfbe6401e2ae372dfad746d69a6fcfefdf102dbebfbb639d4a745e
  create_history: sha256:210229a10133c8ac7a135db714b01ac5005a55c530c6c18987414857b72bb7d2
  update_history: sha256:28dbd12b671f120f50ece26e3e4f383f28e1ef82a21912b8f52af35859d0863a
  search_tools_by_keywords: sha256:36e5a2586c4eceebce74206688eee438ceef556e38a1f41b7b48156af572c2d0
  get_server_info: sha256:924636191418a58e2a8c2feebfa1555db9dc1f7ee361fe6114c5932270ed6d55
  get_user: sha256:cbba65f93ea9b30d76c822227042ed537a33876c93e9dc30a0b8cce887a9a52e
  get_histories: sha256:bb21bb831fecd6c16bf33ea383dda5139fb6c6411be439c32fee5d70472edd59
  list_history_ids: sha256:4aded50b7923ca6e80e3c58c796e5f54bdddeb1441ce5a5d45f99e22014c1590
  get_history_details: sha256:e8904c4d10d81c8f85234f0df0f70693bc43f990e848f154ac78d161626b305a
  get_history_contents: sha256:dfca9fc88475c2a7133c4feedcd7168cd2567f8bbf28ae74f1760144da704ca9
  get_job_details: sha256:4dd74f1949cfaf92eca51945eec542fd9cedd03b578ffe4caa9699c68d2bdcf5
  get_job_logs: sha256:060e2504fcc5b48c60ae2ec6c25d7c185c17c5d7633b81a3115ef06a52465fbd
  list_jobs: sha256:978cb8c4e436332ddd31b6d6197783890a543351df76e9b0ec62dd59938d2488
  get_dataset_details: sha256:70e4bb8cf90dbe601fb912ffccdb81fbc978364355d7a9cf8223922fb61f1986
  get_collection_details: sha256:0cf2673cd15aa9451f02eae38960537e5d3b46bd8c6fa3540dd13e470153545b
  download_dataset: sha256:0370895ba68a4adcab788653d213fc67afcb68b2fb202fae344a156ccf69b05a
  upload_file: sha256:fc0196bc109965d39859c7615d4e0e47943bd0f50a595bb08a57c532c9e595e9
  upload_file_from_url: sha256:b6ca6a5968c0b5c07f34d44f5959228b88e5a883a26c3a69936fbfcc497fe55a
  get_invocations: sha256:acf56f7d0aa7383683adc823e4bf70741df9bbcd650d302ac53588930a4d9c59
  get_iwc_workflows: sha256:7759d88ac1c38a36b9a1a46c8fc6e80ea2cbd36f1235149d36278c81ba53bf77
  search_iwc_workflows: sha256:31284a3f00584066947f62ab3da9173ac0260ad13303762e66e142fea63b2b8e
  get_iwc_workflow_details: sha256:9a095294338f0719d0e15bcc39b7d2e606e65e674af5ecb96be53be2099efbd2
  recommend_iwc_workflows: sha256:31b18358ee354103a1c7dad79a8cd54a5edb2bfde843e298d87511ce5e8b5fa2
  import_workflow_from_iwc: sha256:c53db057be67928b7260e8bb2c0990af88bf5c7cce1c02b4f889105ac5cfa5a8
  list_workflows: sha256:22c5d6b4ad03acd6367efc4627422ff7f9a561cd6bb3d83f0fafcd79993de110
  get_workflow_details: sha256:68765fbbeeb0b7a595bcefaa255d80bd205a951eb74fbadc13c252a0650c92da
  get_workflow_input_template: sha256:6b62034110d4c92a8e128596d280388c8247436ba15b5c799d8b6882f728779a
  invoke_workflow: sha256:704660f934539a1231907d9075eb2b4e80196abbcc1a2b9990eb698039426251
  cancel_workflow_invocation: sha256:9627f17b5adf9a4a6be3df4b756cf8a42f646f7a814c6e6e69d86dbcbb76c7d1
  create_user_tool: sha256:29972ced2362bcdcf28ab07e0f040cf8e3e6bba047850ffc52e3e1a68998e4f7
  list_user_tools: sha256:8cba7862adeb1c7038759592934c14b8a6f7ab28e6193cf0a6072bda7b52d0be
  get_user_tool: sha256:f8b31bdff89caa2302199430380e57b5db8c1465e4add7eca99c051f06ef4e4c
  delete_user_tool: sha256:ebceb6815c3b7c70e2223b4d895b04169a6f45537a96e67c618baa5831413ea5
  run_user_tool: sha256:175912b12c36c95c651b26661578d4ce26ec126f810814267872cc7c2e60e7d8
  list_pages: sha256:8c81264e401d0be124a8b4784d34f3d7cd366476c21a14ae0b932a09c73c0187
  get_page: sha256:6b3900dd6749f8cd84d31a51061c723c09a635122f7c584cd4bb827f6aae798c
  create_page: sha256:289f5f211071a9bab90b935f2c7de85730b79f6cf3e7341cb319fa6543b96b5d
  update_page: sha256:09d7c10e7d2bb1f0bfb44c0d9f08fd190065efa53f3dd26dd0a0edd44cead934
  list_page_revisions: sha256:eaf2b3206f642ee0d1ff57329c7b1e7ecaa4d70c7392fc7d9dbe66e7daccc9fe
  get_page_revision: sha256:9ea6821de676492e9059b69d26e54dd3d9ff750fcd04e37195d166f8d5f0270b
  revert_page_revision: sha256:b746ea657ae1a7038b6b4b32b2b9423300c1e19f86e8d0c60218dfb5dd585b55
