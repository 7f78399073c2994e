# Model-labelled.
# Everything stays on this machine. History holds what other people wrote.
# git_reset only unstages, so it loses no work.
version: 1
title: Git
labelled_by: model
packages: [mcp-server-git]
versions: [2026.10.19]
reported_names: [mcp-git]
config:
  command: uvx
  args: [mcp-server-git@2026.10.19]
tools:
  - name: git_status
    labels: [private]
    targets: {path: [repo_path]}
  - name: git_diff_unstaged
    labels: [private]
    targets: {path: [repo_path]}
  - name: git_diff_staged
    labels: [private]
    targets: {path: [repo_path]}
  - name: git_diff
    labels: [private, untrusted]
    targets: {path: [repo_path]}
  - name: git_commit
    labels: [writes]
    reach: self
    targets: {path: [repo_path]}
  - name: git_add
    labels: [writes]
    reach: self
    targets: {path: [repo_path], file: ['files[]']}
  - name: git_reset
    labels: [writes]
    reach: self
    targets: {path: [repo_path]}
    destructive: []
  - name: git_log
    labels: [private, untrusted]
    targets: {path: [repo_path]}
  - name: git_create_branch
    labels: [writes]
    reach: self
    targets: {path: [repo_path]}
  - name: git_checkout
    labels: [writes]
    reach: self
    targets: {path: [repo_path]}
  - name: git_show
    labels: [private, untrusted]
    targets: {path: [repo_path]}
  - name: git_branch
    labels: [private]
    targets: {path: [repo_path]}

fingerprints:
  git_status: sha256:5d2129fa97a80b2f2e37737160da02fafa098097f43df411252bdb279c4eb4e3
  git_diff_unstaged: sha256:0e4f3b468a23ed9cb4ea25129cc2f913af39e06f3cec0fd2b774da3f6ba35f41
  git_diff_staged: sha256:f3888d119627956252cd82b3bb289260991f84aa0eb774fdb63be93b89096ea6
  git_diff: sha256:9476fb1bb91aec0794852c3b52d87d26dd9dc5853d1ad0e6a9fbe6e0367773ab
  git_commit: sha256:f549e317646723dfa82bc33e98b914ba36816d6dcf4eea9a1d15aee0f3fe0d6c
  git_add: sha256:4ab39fe4e0fc9307160e9c511296f586f6f1e486a1235c9a27762a99d29e9f53
  git_reset: sha256:b417105a7f06b9d6fec72f1a96bbed13b99e19b01ac9cc883df8746516b3df2a
  git_log: sha256:87633187b5c55c35a514dc5b674e8cd96837ca949553b2c4aa8048e1173fb69c
  git_create_branch: sha256:74c07d764912382e497e1df56d3642129db338db0283b0d663c7a904e57db2fd
  git_checkout: sha256:cba5db8320b25325f1fc53a9e75383010639acddd8a30d83a8d3289e5b556d69
  git_show: sha256:8cb5932173c0e127f9d0a3c04527585bface327489039d842aeeaba66b395a86
  git_branch: sha256:e8647c9f2de714a946919594abc3b74f2bf0482786a080b00f022b57b1737f9f
