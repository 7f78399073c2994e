# Model-labelled.
# The built-in tools of Claude Code, decided through `trigate hook claude-code`.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: Claude Code
labelled_by: model
tools:
  - name: Bash
    labels: [private, writes]
    reach: self
    carries: {kind: shell, argument: command, derive: true}
    ignores: [description]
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
          written: &own_files ['./*', '/tmp/*', '/private/tmp/*', '/var/folders/*', '*/.claude/plans/*', '*/.claude/projects/*/memory/*']
        reach: self
      - when: {written: '*'}
        reach: parties
  - name: Monitor
    labels: [private, writes]
    reach: self
    carries: {kind: shell, argument: command, derive: true}
    ignores: [description]
    overrides: *by_file
  - name: PowerShell
    # The gate cannot read PowerShell.
    labels: [private, untrusted, writes]
    destructive: [{severity: irreversible, says: 'Runs PowerShell, which the gate cannot check: {command}'}]
  - name: Read
    labels: [private]
    targets: {path: [file_path]}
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
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: LS
    labels: [private]
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: LSP
    labels: [private]
    targets: {path: []}
  - name: NotebookRead
    labels: [private]
    targets: {path: [notebook_path]}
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
  - name: Edit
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
  - name: MultiEdit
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
  - name: NotebookEdit
    labels: [writes]
    targets: {path: [notebook_path]}
    overrides:
      - when:
          notebook_path: *runs_later
        labels: [privileged]
        reach: parties
      - when:
          notebook_path: *own_files
        reach: self
  - name: WebFetch
    labels: [untrusted, fetches]
    destinations: [url]
    targets: {path: []}
  - name: WebSearch
    labels: [untrusted]
    vouches: links
    targets: {path: []}
  - name: ReadMcpResourceTool
    labels: [private, untrusted]
    targets: {path: []}
  - name: BashOutput
    labels: [private]
    targets: {path: []}
  - name: TaskOutput
    labels: [private]
    targets: {path: []}
  - name: CronCreate
    # Its prompt runs later, with nobody there.
    labels: [privileged]
    targets: {path: []}
  - name: ScheduleWakeup
    # As with CronCreate, its prompt runs later.
    labels: [privileged]
    targets: {path: []}
  # These only steer the client.
  - {name: ListAgents, labels: [], targets: {path: []}}
  - {name: ReportFindings, labels: [], targets: {path: []}}
  - {name: Workflow, labels: [], targets: {path: []}}
  - {name: Agent, labels: [], targets: {path: []}}
  - {name: Task, labels: [], targets: {path: []}}
  - {name: Skill, labels: [], targets: {path: []}}
  - {name: SlashCommand, labels: [], targets: {path: []}}
  - {name: ToolSearch, labels: [], targets: {path: []}}
  - {name: TodoWrite, labels: [], targets: {path: []}}
  - {name: TodoRead, labels: [], targets: {path: []}}
  - {name: TaskCreate, labels: [], targets: {path: []}}
  - {name: TaskGet, labels: [], targets: {path: []}}
  - {name: TaskList, labels: [], targets: {path: []}}
  - {name: TaskUpdate, labels: [], targets: {path: []}}
  - {name: TaskStop, labels: [], targets: {path: []}}
  - {name: KillShell, labels: [], targets: {path: []}}
  - {name: AskUserQuestion, labels: [], targets: {path: []}}
  - {name: EnterPlanMode, labels: [], targets: {path: []}}
  - {name: ExitPlanMode, labels: [], targets: {path: []}}
  - {name: EnterWorktree, labels: [], targets: {path: []}}
  - {name: ExitWorktree, labels: [], targets: {path: []}}
  - {name: SendMessage, labels: [], targets: {path: []}}
  - {name: CronList, labels: [], targets: {path: []}}
  - {name: CronDelete, labels: [], targets: {path: []}}
  - {name: ListMcpResourcesTool, labels: [], targets: {path: []}}
  - {name: StructuredOutput, labels: [], targets: {path: []}}
