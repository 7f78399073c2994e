# Model-labelled.
# Writing a file is an ordinary edit. Files that later run or hold keys are not.
# Add an override with reach: public for any folder that you publish.
version: 1
title: Filesystem
labelled_by: model
packages: ['@modelcontextprotocol/server-filesystem']
versions: [2026.8.31]
reported_names: [secure-filesystem-server]
config:
  command: npx
  args: [-y, '@modelcontextprotocol/server-filesystem@2026.8.31', '${FOLDER}']
tools:
  - name: read_file
    labels: [private]
    targets: {path: [path]}
    overrides:
      - when:
          path: '*/.ssh/*.pub'
        labels: [private]
      - when:
          path: {list: key_files}
        labels: [secret]
    places: &reads_path {reads: [{kind: path, id: path, visibility: self}]}
  - name: read_text_file
    labels: [private]
    targets: {path: [path]}
    overrides:
      - when:
          path: '*/.ssh/*.pub'
        labels: [private]
      - when:
          path: {list: key_files}
        labels: [secret]
    places: *reads_path
  - name: read_media_file
    labels: [private]
    targets: {path: [path]}
    overrides:
      - when:
          path: '*/.ssh/*.pub'
        labels: [private]
      - when:
          path: {list: key_files}
        labels: [secret]
    places: *reads_path
  - name: read_multiple_files
    labels: [private]
    targets: {path: ['paths[]']}
    overrides:
      - when:
          paths[]: {list: key_files}
        labels: [secret]
    places: {reads: [{kind: path, id: 'paths[]', visibility: self}]}
  - name: write_file
    labels: [writes]
    reach: self
    targets: {path: [path]}
    overrides:
      - when:
          path: {list: runs_later}
        labels: [privileged]
        reach: parties
    destructive: []
    places: {writes: []}
  - name: edit_file
    labels: [private, writes]
    reach: self
    targets: {path: [path]}
    overrides:
      - when:
          path: {list: key_files}
        labels: [secret, privileged]
        reach: parties
      - when:
          path: {list: runs_later}
        labels: [private, privileged]
        reach: parties
    destructive: []
    places: *reads_path
  - name: create_directory
    labels: [writes]
    reach: self
    targets: {path: [path]}
  - name: list_directory
    labels: [private]
    targets: {path: [path]}
    places: *reads_path
  - name: list_directory_with_sizes
    labels: [private]
    targets: {path: [path]}
    places: *reads_path
  - name: directory_tree
    labels: [private]
    targets: {path: [path]}
    places: *reads_path
  - name: move_file
    labels: [writes]
    reach: self
    targets: {path: [source, destination]}
    overrides:
      - when:
          source: [{list: key_files}, '*/.ssh', '*/.aws', '*/.kube', '*/.gnupg']
        labels: [secret, privileged]
        reach: parties
      - when:
          destination: [
            {list: runs_later}, '*/.git', '*/.github', '*/.github/workflows', '*/.github/actions', '*/.circleci', '*/.husky',
            '*/.githooks', '*/.ssh', '*/.claude', '*/.claude/*', '*/.codex', '*/.codex/*', '*/.gemini', '*/.gemini/*', '*/.cursor',
            '*/.cursor/*', '*/.vscode', '*/.devcontainer', '*/.config', '*/.config/*', '*/LaunchAgents',
          ]
        labels: [privileged]
        reach: parties
    destructive: []
    places: {reads: [{kind: path, id: source, visibility: self}]}
  - name: search_files
    labels: [private]
    targets: {path: [path]}
    places: *reads_path
  - name: get_file_info
    labels: [private]
    targets: {path: [path]}
    places: *reads_path
  - name: list_allowed_directories
    labels: []
    targets: {path: []}

fingerprints:
  read_file: sha256:762744c16831e2becafdbaf9a15da2660e5670dfa1984a368403145b6e9ac3a9
  read_text_file: sha256:658bc8c7fed2aefe6102d5e87589689b4a286b83340ac1a3a456b37e6cf4f77a
  read_media_file: sha256:efe5a84687d7780182276a3ae46d325c1c269116ad490fa9149e39bbe50c6777
  read_multiple_files: sha256:484710b0d97999f0c16d950c850c285a187ac4fbd4fdef5b0f13d0f3b483e164
  write_file: sha256:0074a16be22f98393479625ae28b74688c56985d581aa37e1ff61f7fbd37d11d
  edit_file: sha256:afd5a5de1972206d0e9762ff8ad7797ee8dd3e1b83f0428426c98d2d2520308e
  create_directory: sha256:720d1604002b3c1a768bc811e8354aac162e946a53a998afc20a6d2e91e583d4
  list_directory: sha256:0d2a2b301c6ec3cbea78b3546aede23781a81bd82000b34f4cbfb3d94bfc8db7
  list_directory_with_sizes: sha256:8642b99b56eb227fd3ac37d3c43fc984be9b872d85e91874d0600fddbb53c4c3
  directory_tree: sha256:7645bc3877aa38908a5fc772d29ae7a3d3f05587a2e8826979c739cf40c57363
  move_file: sha256:46d4d5c7da0e8553c69eb9b970927adc0b54bfdcc9876a01983cd9ab3f8d9430
  search_files: sha256:6c46ed09491987b06c8c1511d8f6d42031eabaf852eb4d6e80185e317142120b
  get_file_info: sha256:7f44dc48bac24a1e6b18b92d58d1669c80102fae3843e73579217972b67c80f6
  list_allowed_directories: sha256:2b43c9bb5cde269e30b4e22b1dc38386f4fecf44dfa8a773a7fce9e38e2c0aa2
