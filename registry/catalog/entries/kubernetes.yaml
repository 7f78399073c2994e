# Model-labelled.
# Whatever starts a workload or changes its spec is privileged, and can send data anywhere.
# A namespace scope sees the namespace argument, not allNamespaces or what a manifest says.
version: 1
title: Kubernetes
labelled_by: model
packages: [mcp-server-kubernetes]
versions: [4.1.7]
reported_names: [kubernetes]
config:
  command: npx
  args: [-y, mcp-server-kubernetes@4.1.7]
tools:
  - name: cleanup
    labels: [writes]
    reach: organization
    destructive:
      - severity: irreversible
        says: Deletes every resource that this server created and still tracks
  - name: kubectl_get
    labels: [private]
    targets: {namespace: [namespace], context: [context]}
    overrides:
      - when:
          resourceType: '*secret*'
        labels: [secret]
  - name: kubectl_describe
    labels: [private]
    targets: {namespace: [namespace], context: [context]}
  - name: kubectl_apply
    labels: [privileged]
    targets: {namespace: [namespace], context: [context], path: [filename]}
    destructive:
      - when:
          force: true
          dryRun: false
        severity: irreversible
        says: Deletes and recreates the resources in {namespace} that cannot be updated in place
  - name: kubectl_delete
    labels: [writes]
    reach: organization
    targets: {namespace: [namespace], context: [context], path: [filename]}
    destructive:
      - when:
          manifest: "?*"
        severity: irreversible
        says: 'Deletes the resources in a manifest: {manifest}'
      - when:
          filename: "?*"
        severity: irreversible
        says: Deletes the resources in {filename}
      - when:
          labelSelector: "?*"
        severity: irreversible
        says: Deletes every {resourceType} that matches {labelSelector}
      - severity: irreversible
        says: Deletes {resourceType} {name} in {namespace}
  - name: kubectl_create
    labels: [privileged]
    targets: {namespace: [namespace], context: [context], path: [filename, 'fromFile[]']}
    overrides:
      - when:
          fromFile[]: '*'
        labels: [private, privileged]
  - name: kubectl_logs
    labels: [private, untrusted]
    targets: {namespace: [namespace], context: [context]}
  - name: kubectl_scale
    labels: [writes]
    reach: organization
    targets: {namespace: [namespace], context: [context]}
    destructive:
      - when:
          replicas: 0
        severity: recoverable
        says: Stops every replica of {name} in {namespace}
  - name: kubectl_patch
    labels: [privileged]
    targets: {namespace: [namespace], context: [context], path: [patchFile]}
    destructive: []
  - name: kubectl_rollout
    labels: [private, writes]
    reach: organization
    targets: {namespace: [namespace], context: [context]}
    overrides:
      - when:
          subCommand: [status, history]
        labels: [private]
    destructive: []
  - name: kubectl_context
    labels: [private]
    reach: self
    targets: {namespace: []}
    overrides:
      - when:
          operation: set
        labels: [private, privileged]
        reach: parties
  - name: kubectl_reconnect
    labels: [writes]
    reach: self
    targets: {namespace: []}
  - name: explain_resource
    labels: []
    targets: {context: [context], namespace: []}
  - name: install_helm_chart
    labels: [privileged]
    targets: {namespace: [namespace], context: [context], path: [valuesFile], url: [repo]}
    destructive: []
  - name: upgrade_helm_chart
    labels: [privileged]
    targets: {namespace: [namespace], context: [context], path: [valuesFile], url: [repo]}
    destructive: []
  - name: uninstall_helm_chart
    labels: [writes]
    reach: organization
    targets: {namespace: [namespace], context: [context]}
    destructive:
      - severity: irreversible
        says: Uninstalls the release {name} from {namespace}, with its resources
  - name: node_management
    labels: [writes]
    reach: organization
    targets: {node: [nodeName]}
    destructive:
      - when:
          operation: drain
          deleteLocalData: true
          dryRun: false
        severity: irreversible
        says: Evicts the pods of {nodeName} and deletes their local data
      - when:
          operation: drain
          force: true
          dryRun: false
        severity: irreversible
        says: Evicts the pods of {nodeName}, even those that nothing will recreate
      - when:
          operation: drain
          dryRun: false
        severity: recoverable
        says: Evicts every pod from {nodeName}
  - name: port_forward
    labels: [privileged]
    targets: {namespace: [namespace]}
  - name: stop_port_forward
    labels: [writes]
    reach: self
    targets: {namespace: []}
  - name: exec_in_pod
    labels: [private, untrusted, privileged]
    targets: {namespace: [namespace], context: [context]}
    carries:
      kind: shell
      argument: command
    destructive: []
  - name: list_api_resources
    labels: []
    targets: {context: [context], namespace: []}
  - name: kubectl_generic
    labels: [private, untrusted, privileged]
    targets: {namespace: [namespace], context: [context]}
    overrides:
      - when:
          resourceType: '*secret*'
        labels: [secret, untrusted, privileged]
      - when:
          subCommand: '*secret*'
        labels: [secret, untrusted, privileged]
      - when:
          args[]: '*secret*'
        labels: [secret, untrusted, privileged]
    destructive:
      - when:
          command: [delete, drain, replace, exec, debug]
        severity: irreversible
        says: Runs kubectl {command} on {resourceType} {name}, which can delete resources or their data
      - when:
          subCommand: [delete, drain, replace, exec, debug]
        severity: irreversible
        says: Runs kubectl {command} {subCommand} on {resourceType} {name}, which can delete resources or their data
      - when:
          args[]: [delete, drain, replace, exec, debug, --prune*, --force*]
        severity: irreversible
        says: Runs kubectl {command} with {args[]}, which can delete resources or their data
      - when:
          flags.prune: true
        severity: irreversible
        says: Runs kubectl {command} on {resourceType} {name} and prunes resources
      - when:
          flags.force: true
        severity: irreversible
        says: Runs kubectl {command} on {resourceType} {name} by force
  - name: ping
    labels: []
    targets: {namespace: []}

fingerprints:
  cleanup: sha256:71c342985c473e659d154a491a90e4db73a265b1225f6b695d6e55fb7fa426db
  kubectl_get: sha256:3a83385b91539c5ee156741c6abb8c6f12c555356fd1521bb252822f3407c637
  kubectl_describe: sha256:6885509b7119e7f5ff9fcfe3f3d5803db1f4ebce86dfd45bbe14d355747fc54e
  kubectl_apply: sha256:1bf1a99e457959b4422aab75eb222ecdf97f19cf3a3acbbf817cfcdb94d5875e
  kubectl_delete: sha256:93baa1d8fa616184406d09619801a1d83afb8da14dc7e4295fa4a7cff1920da6
  kubectl_create: sha256:01a4a129b4fbb4ebbd43da66fce70aa234a1937c27bc79273d2c49347463a779
  kubectl_logs: sha256:69501cdac50bd97a2506ef10497e870c512730c830ed0dc17b442b1ac23782b9
  kubectl_scale: sha256:77be589821a28ff4bcbf8cf9c9df5b9abad1604bf6f9f2c29115ccb51344ab1b
  kubectl_patch: sha256:0a447d84fba6a9ee24e5c55fe43f8ccf3106965932cd8855ba514fe099ae14d2
  kubectl_rollout: sha256:c8e9c17b3d3028395557478b02587174af01c8d60099a86c84cdabece0e31db8
  kubectl_context: sha256:2f3b1693f71b5be4e3d5badd3f33fe6e7f084484b456abfeaf7205184baeade4
  kubectl_reconnect: sha256:2ec7769f3d7baf9a927b1dc9c212c29e08f20be2df7044c5ebe678ef077a24f6
  explain_resource: sha256:4241d6acfa17c81eacf3f12b6a8331db682d5c131f6d8a40a9f3db0fe6675092
  install_helm_chart: sha256:59d710772f9602755672bf6108af0b90de794d7b59b3a4ef5d42048c581f3a92
  upgrade_helm_chart: sha256:baaaf692933e3ea494e9c19945aa627f681c36994f156d51108d5ae889167698
  uninstall_helm_chart: sha256:ce652ad18c07b3f792771131ebe6f2a0c9d006b7758a505a761b9b974ce7c291
  node_management: sha256:1408132882ddc48d848d00dd18682dafaa81b5894e57203c91d18075fe302de3
  port_forward: sha256:c1424f92a8a491d43b9199505ce5ddf3828bb479e7b0e1149b3a140b136343c0
  stop_port_forward: sha256:98cddfbbd1a3a25eeea8d2845ab12c66a61449a47d4a8c22687954348fc96868
  exec_in_pod: sha256:03331e840056d536c17659e5bc9e81c1fba22c3e2dd812c76ae760e98af38266
  list_api_resources: sha256:07f2be4942a22052b05ced300623b4069bc8abefd52c27419f9cca3ac44122de
  kubectl_generic: sha256:8b6d9b16d422342f20d4d0f92cd83f6033499cbb4f010fea2311ab74591dde19
  ping: sha256:db7e94a73761a7deaa9033daf6b84ca3845c43c69892336618f6cf4381c12516
