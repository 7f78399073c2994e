# Model-labelled.
# The built-in tools of Cursor, decided through `trigate hook cursor`.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: Cursor
labelled_by: model
tools:
  - name: Shell
    labels: [private, writes]
    reach: self
    carries: {kind: shell, argument: command, folder: working_directory, derive: true}
    ignores: [description, explanation]
    overrides: &by_file
      - when:
          written: &runs_later ['*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*',
            '*/.buildkite/*', '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*',
            '*/.pre-commit-config.yaml', '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*', '*/.envrc',
            '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile',
            '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc', '*/.mcp.json', '*/.claude.json',
            '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*',
            '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*',
            '*/.gemini/*.json', '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json',
            '*/.cursor/hooks/*', '*/.vscode/*.json', '*/.devcontainer/*']
        labels: [privileged]
        reach: parties
      - when:
          written: &own_files ['./*', '/tmp/*', '/private/tmp/*', '/var/folders/*', '*/.cursor/plans/*']
        reach: self
      - when: {written: '*'}
        reach: parties
  - name: Read
    labels: [private]
    targets: {path: [file_path, path]}
    overrides:
      - when: {file_path: '*.pub'}
        labels: [private]
      - when:
          file_path: &key_files ['*/.ssh/id_*', '*/.aws/credentials', '*/.kube/config', '*/.netrc', '*/.git-credentials',
            '*/.pgpass', '*/.gnupg/*']
        labels: [secret]
  - name: Grep
    labels: [private]
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: Glob
    labels: [private]
    targets: {path: [target_directory]}
    input_schema: {type: object, properties: {target_directory: {default: .}}}
  - name: LS
    labels: [private]
    targets: {path: [target_directory]}
    input_schema: {type: object, properties: {target_directory: {default: .}}}
  - name: SemanticSearch
    labels: [private]
    targets: {path: []}
  - name: ReadLints
    labels: [private]
    targets: {path: []}
  - name: Write
    labels: [writes]
    targets: {path: [file_path]}
    overrides:
      - when:
          file_path: *runs_later
        labels: [privileged]
        reach: parties
      - when:
          file_path: *own_files
        reach: self
  - name: StrReplace
    labels: [writes]
    targets: {path: [file_path]}
    overrides:
      - when:
          file_path: *runs_later
        labels: [privileged]
        reach: parties
      - when:
          file_path: *own_files
        reach: self
  - name: EditNotebook
    labels: [writes]
    targets: {path: [target_notebook]}
    overrides:
      - when:
          target_notebook: *runs_later
        labels: [privileged]
        reach: parties
      - when:
          target_notebook: *own_files
        reach: self
  - name: Delete
    labels: [writes]
    targets: {path: [file_path]}
    overrides:
      - when:
          file_path: *runs_later
        labels: [privileged]
        reach: parties
      - when:
          file_path: *own_files
        reach: self
    destructive: [{severity: recoverable, says: 'Deletes the file {file_path}'}]
  - name: WebFetch
    labels: [untrusted, fetches]
    destinations: [url]
    targets: {path: []}
  - name: WebSearch
    labels: [untrusted]
    vouches: links
    targets: {path: []}
  - name: FetchMcpResource
    labels: [private, untrusted]
    targets: {path: []}
  # These only steer the client.
  - {name: Task, labels: [], targets: {path: []}}
  - {name: TodoWrite, labels: [], targets: {path: []}}
  - {name: AskQuestion, labels: [], targets: {path: []}}
  - {name: SwitchMode, labels: [], targets: {path: []}}
  - {name: CreatePlan, labels: [], targets: {path: []}}
  - {name: ListMcpResources, labels: [], targets: {path: []}}
