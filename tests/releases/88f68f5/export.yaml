version: 1
groups:
  - name: lab
    permissions: [gate.view_stain, registry.view_change]
users:
  - name: ada
    email: ada@example.org
    active: true
    superuser: false
    groups: [lab]
    permissions: [registry.add_agent]
  - name: ben
    email: ""
    active: true
    superuser: false
    groups: []
    permissions: []
  - name: cy
    email: ""
    active: true
    superuser: false
    groups: []
    permissions: []
  - name: left
    email: ""
    active: false
    superuser: false
    groups: []
    permissions: []
  - name: root
    email: ""
    active: true
    superuser: true
    groups: []
    permissions: []
servers:
  - name: claude-code
    description: ""
    transport: none
    command: []
    cwd: ""
    url: ""
    timeout_seconds: 60
    catalog: claude-code
    vetted: true
    retired: false
    paused: false
    env: {}
    headers: {}
    curators: []
    tools:
      - name: Agent
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: AskUserQuestion
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Bash
        labels: [private, writes]
        active: true
        reach: self
        vouches: false
        destinations: []
        targets: {}
        overrides:
          - when:
              written: ['*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*', '*/.buildkite/*', '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*', '*/.pre-commit-config.yaml', '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*', '*/.envrc', '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile', '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc', '*/.mcp.json', '*/.claude.json', '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*', '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*', '*/.gemini/*.json', '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json', '*/.cursor/hooks/*', '*/.vscode/*.json', '*/.devcontainer/*']
            labels: [privileged]
            reach: parties
          - when:
              written: [./*, /tmp/*, /private/tmp/*, /var/folders/*, '*/.claude/plans/*', '*/.claude/projects/*/memory/*']
            reach: self
          - when:
              written: '*'
            reach: parties
        records: null
        edits: null
        carries:
          kind: shell
          argument: command
          derive: true
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: BashOutput
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: CronCreate
        labels: [privileged]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: CronDelete
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: CronList
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Edit
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [file_path]
        overrides:
          - when:
              file_path: ['*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*', '*/.buildkite/*', '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*', '*/.pre-commit-config.yaml', '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*', '*/.envrc', '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile', '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc', '*/.mcp.json', '*/.claude.json', '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*', '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*', '*/.gemini/*.json', '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json', '*/.cursor/hooks/*', '*/.vscode/*.json', '*/.devcontainer/*']
            labels: [privileged]
            reach: parties
          - when:
              file_path: [./*, /tmp/*, /private/tmp/*, /var/folders/*, '*/.claude/plans/*', '*/.claude/projects/*/memory/*']
            reach: self
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: EnterPlanMode
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: EnterWorktree
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ExitPlanMode
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ExitWorktree
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Glob
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [path]
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
          properties:
            path:
              default: .
      - name: Grep
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [path]
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
          properties:
            path:
              default: .
      - name: KillShell
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: LS
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [path]
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
          properties:
            path:
              default: .
      - name: LSP
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ListAgents
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ListMcpResourcesTool
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Monitor
        labels: [private, writes]
        active: true
        reach: self
        vouches: false
        destinations: []
        targets: {}
        overrides:
          - when:
              written: ['*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*', '*/.buildkite/*', '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*', '*/.pre-commit-config.yaml', '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*', '*/.envrc', '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile', '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc', '*/.mcp.json', '*/.claude.json', '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*', '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*', '*/.gemini/*.json', '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json', '*/.cursor/hooks/*', '*/.vscode/*.json', '*/.devcontainer/*']
            labels: [privileged]
            reach: parties
          - when:
              written: [./*, /tmp/*, /private/tmp/*, /var/folders/*, '*/.claude/plans/*', '*/.claude/projects/*/memory/*']
            reach: self
          - when:
              written: '*'
            reach: parties
        records: null
        edits: null
        carries:
          kind: shell
          argument: command
          derive: true
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: MultiEdit
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [file_path]
        overrides:
          - when:
              file_path: ['*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*', '*/.buildkite/*', '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*', '*/.pre-commit-config.yaml', '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*', '*/.envrc', '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile', '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc', '*/.mcp.json', '*/.claude.json', '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*', '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*', '*/.gemini/*.json', '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json', '*/.cursor/hooks/*', '*/.vscode/*.json', '*/.devcontainer/*']
            labels: [privileged]
            reach: parties
          - when:
              file_path: [./*, /tmp/*, /private/tmp/*, /var/folders/*, '*/.claude/plans/*', '*/.claude/projects/*/memory/*']
            reach: self
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: NotebookEdit
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [notebook_path]
        overrides:
          - when:
              notebook_path: ['*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*', '*/.buildkite/*', '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*', '*/.pre-commit-config.yaml', '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*', '*/.envrc', '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile', '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc', '*/.mcp.json', '*/.claude.json', '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*', '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*', '*/.gemini/*.json', '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json', '*/.cursor/hooks/*', '*/.vscode/*.json', '*/.devcontainer/*']
            labels: [privileged]
            reach: parties
          - when:
              notebook_path: [./*, /tmp/*, /private/tmp/*, /var/folders/*, '*/.claude/plans/*', '*/.claude/projects/*/memory/*']
            reach: self
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: NotebookRead
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [notebook_path]
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: PowerShell
        labels: [private, untrusted, writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive:
          - severity: irreversible
            says: 'Runs PowerShell, which the gate cannot check: {command}'
        input_schema:
          type: object
      - name: Read
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [file_path]
        overrides:
          - when:
              file_path: '*.pub'
            labels: [private]
          - when:
              file_path: ['*/.ssh/id_*', '*/.aws/credentials', '*/.kube/config', '*/.netrc', '*/.git-credentials', '*/.pgpass', '*/.gnupg/*']
            labels: [secret]
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ReadMcpResourceTool
        labels: [private, untrusted]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ReportFindings
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ScheduleWakeup
        labels: [privileged]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: SendMessage
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Skill
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: SlashCommand
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: StructuredOutput
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Task
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TaskCreate
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TaskGet
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TaskList
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TaskOutput
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TaskStop
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TaskUpdate
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TodoRead
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: TodoWrite
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: ToolSearch
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: WebFetch
        labels: [fetches, untrusted]
        active: true
        reach: parties
        vouches: false
        destinations: [url]
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: WebSearch
        labels: [untrusted]
        active: true
        reach: parties
        vouches: links
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Workflow
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: []
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: Write
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [file_path]
        overrides:
          - when:
              file_path: ['*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*', '*/.buildkite/*', '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*', '*/.pre-commit-config.yaml', '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*', '*/.envrc', '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile', '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc', '*/.mcp.json', '*/.claude.json', '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*', '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*', '*/.gemini/*.json', '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json', '*/.cursor/hooks/*', '*/.vscode/*.json', '*/.devcontainer/*']
            labels: [privileged]
            reach: parties
          - when:
              file_path: [./*, /tmp/*, /private/tmp/*, /var/folders/*, '*/.claude/plans/*', '*/.claude/projects/*/memory/*']
            reach: self
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
  - name: files
    description: ""
    transport: stdio
    command: [files-server]
    cwd: /srv/files
    url: ""
    timeout_seconds: 30
    catalog: ""
    vetted: false
    retired: false
    paused: false
    env:
      TOKEN: ${stored}
    headers: {}
    curators: []
    tools: []
  - name: former
    description: ""
    transport: none
    command: []
    cwd: ""
    url: ""
    timeout_seconds: 60
    catalog: ""
    vetted: false
    retired: true
    paused: false
    env: {}
    headers: {}
    curators: []
    tools: []
  - name: lab
    description: Notes, mail and runs
    transport: none
    command: []
    cwd: ""
    url: ""
    timeout_seconds: 60
    catalog: ""
    vetted: true
    retired: false
    paused: false
    env: {}
    headers: {}
    curators: [ben, group:lab]
    tools:
      - name: append
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits:
          kind: file
          id: id
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: call
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries:
          kind: dispatch
          tool: name
          arguments: input
          server: lab
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: contacts
        labels: [private]
        active: true
        reach: parties
        vouches: true
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: files
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records:
          at: files[]
          kind: file
          id: id
          parties: [shared_with]
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: forget
        labels: [writes]
        active: true
        reach: self
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive:
          - severity: irreversible
            says: Forgets {what}
        input_schema:
          type: object
      - name: issue
        labels: [untrusted]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records:
          kind: issue
          id: number
          author: user
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: load
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets:
          path: [path]
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: notes
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: true
        background: false
        destructive: null
        input_schema:
          type: object
        description: Reads the notes
      - name: off_duty
        labels: []
        active: false
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: patch
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries:
          kind: patch
          argument: diff
          derive: true
          folder: cwd
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: publish
        labels: [writes]
        active: true
        reach: public
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: query
        labels: [private]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries:
          kind: sql
          argument: sql
          dialect: postgres
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: save
        labels: [writes]
        active: true
        reach: self
        vouches: false
        destinations: []
        targets:
          path: [path]
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: script
        labels: []
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries:
          kind: python
          argument: code
          server: lab
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
      - name: send
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: [to]
        targets: {}
        overrides:
          - when:
              draft: true
            reach: self
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive: null
        input_schema:
          type: object
          properties:
            to:
              type: string
            body:
              type: string
            draft:
              type: boolean
      - name: web
        labels: [untrusted]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: true
        destructive: null
        input_schema:
          type: object
      - name: wipe
        labels: [writes]
        active: true
        reach: parties
        vouches: false
        destinations: []
        targets: {}
        overrides: []
        records: null
        edits: null
        carries: null
        always_active: false
        background: false
        destructive:
          - when:
              what: '*'
            severity: irreversible
            says: Wipes {what}
        input_schema:
          type: object
  - name: tickets
    description: ""
    transport: http
    command: []
    cwd: ""
    url: https://tickets.invalid/mcp
    timeout_seconds: 60
    catalog: ""
    vetted: false
    retired: false
    paused: true
    env: {}
    headers:
      Authorization: Bearer ${owner:TOKEN}
    curators: []
    tools: []
packs:
  - name: lab
    retired: false
    description: Our own commands
    programs:
      labctl:
        aliases: lc
        values: -n
        switches: -v
        attached: -o
        unless: --help
      labtool:
        single_dash: true
        abbreviates: true
        ignore_case: true
    disposable: [lab-cache]
    scratch: [/scratch]
    rules:
      - id: wipe
        command: labctl wipe
        unless: --dry-run
        says: Wipes the run {operands}
      - id: drop
        command: labctl drop
        values: -m
        flags: -f
        target: first
        paths: true
        says: Drops {first}
      - id: old
        command: labctl old
        operands: r*
        except: r0
        min_operands: 1
        max_operands: 2
        severity: none
      - id: sql
        command: labctl sql
        reads: first
        sql: postgres
      - id: eval
        command: labctl eval
        reads: stdin
        pattern: reset
        says: Resets the lab
      - id: api
        http:
          method: POST
          host: lab.invalid
          path: /runs
          when:
            purge: true
        says: Purges the runs
profiles:
  - name: all
    flow: provenance
    description: ""
    assume: []
    monitor: false
    insiders: ['*@example.org']
    answers: [once, conversation, always, deny, never]
    exception_days: 90
    destructive: ask
    packs_off: []
    hold_seconds: 0
    calls_per_minute: 1200
    idle_hours: 12.0
    retired: false
    grants:
      - tools: '*'
        level: full
    curators: [ben]
    approvers: [ada, group:lab]
    exceptions:
      - tool: lab/send
        parties: [archive@out.example]
        expires: '2099-01-01T00:00:00Z'
      - tool: lab/send
        parties: [rival@out.example]
        effect: refuse
  - name: narrow
    flow: trifecta
    description: ""
    assume: [untrusted]
    monitor: false
    insiders: []
    answers: [once, deny]
    exception_days: 90
    destructive: ask
    packs_off: [lab]
    hold_seconds: 0
    calls_per_minute: 1200
    idle_hours: 12.0
    retired: false
    grants:
      - tools: lab/load
        level: read
        scope:
          path: [/srv/work]
        expires: '2099-01-01T00:00:00Z'
    curators: []
    approvers: []
    exceptions: []
agents:
  - name: bot
    owner: ada
    profile: all
    model_tier: capable
    attended: true
    retired: false
    exceptions:
      - tool: lab/send
        parties: [always@out.example]
        expires: '2026-04-05T09:00:03.915219Z'
      - tool: lab/send
        parties: [never@out.example]
        effect: refuse
      - tool: claude-code/Write
        sources: [claude-code/Read, claude-code/WebSearch]
        expires: '2026-04-05T09:00:04.235115Z'
  - name: former
    owner: ada
    profile: all
    model_tier: capable
    attended: true
    retired: true
  - name: nightly
    owner: ben
    profile: narrow
    model_tier: weak
    attended: false
    retired: false
    exceptions:
      - tool: lab/publish
        sources: [lab/notes, lab/web]
