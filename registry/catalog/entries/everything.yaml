# Model-labelled.
# Only get-env and the gzip tool touch anything real.
version: 1
title: Everything (the MCP test server)
labelled_by: model
packages: ['@modelcontextprotocol/server-everything']
versions: [2026.8.31]
reported_names: [mcp-servers/everything]
config:
  command: npx
  args: [-y, '@modelcontextprotocol/server-everything@2026.8.31', stdio]
tools:
  - name: echo
    labels: []
  - name: get-annotated-message
    labels: []
  - name: get-env
    labels: [secret]
  - name: get-resource-links
    labels: []
  - name: get-resource-reference
    labels: []
  - name: get-structured-content
    labels: []
  - name: get-sum
    labels: []
  - name: get-tiny-image
    labels: []
  - name: gzip-file-as-resource
    labels: [untrusted, fetches]
    destinations: [data]
    targets: {url: [data]}
  - name: toggle-simulated-logging
    labels: [writes]
    reach: self
  - name: toggle-subscriber-updates
    labels: [writes]
    reach: self
  - name: trigger-long-running-operation
    labels: []
  - name: simulate-research-query
    labels: []

fingerprints:
  echo: sha256:7f44ccc849658890126f40e521000825b08a7f09a6f290a43d02db4e8eec6e2b
  get-annotated-message: sha256:33c589b1069c55cba23225a122758008ada8f6959c181ccc3374c1901db0fb7f
  get-env: sha256:4f50e93bc4caa234f9cfcb55e5a2dc7f01549a67379ef3ae1c7dcbaa0438cad1
  get-resource-links: sha256:71bb1c74fa7b1f2fa67d46340e6ed8b1b30efdf15febbc2fb0c3391581451e83
  get-resource-reference: sha256:0e0bc5de61c5239e68b14b616b82fc475bb463f80e6288c33fff949a7053b3f8
  get-structured-content: sha256:5a604731383feb5bdb90ec49119f20ee2254b17a8405c10bf5def2ff3540db2e
  get-sum: sha256:d720dc64eb73dcec4352ec209ee3c9fbbae2939e265b45f37c8b8b0b115e1ea7
  get-tiny-image: sha256:3e7e3397d097d89eb8440f3e8c45abf4b4fdd9114ac84c1cf130f555f9bc2e95
  gzip-file-as-resource: sha256:8376d5ceda945d5e10ab8f9e4b75f83417931d2438eabd3198464f3ff519094c
  toggle-simulated-logging: sha256:a78d315cf37def309a4c36d6765fcddbd8383c85b939308cb47c7110d7fca592
  toggle-subscriber-updates: sha256:e742f7476ce7e72781c707c5fe5223385546f4604f5dc8a6df623754182eebbd
  trigger-long-running-operation: sha256:e0d9626dffefbdde30ebce5e5b922e8861a0416c6131bfc627fc44de17a3c19b
  simulate-research-query: sha256:e494a3249ad69e0370ae8f25f4a5dbeb13ff31cb7c5ca86009a98d79adc53510
