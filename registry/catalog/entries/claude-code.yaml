# Model-labelled.
# The built-in tools of Claude Code, decided through `trigate hook claude-code`.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: Claude Code
labelled_by: model
tools:
  - name: Bash
    labels: [private, writes]
    places: &project {project: true}
    reach: self
    carries: {kind: shell, argument: command, derive: true}
    ignores: [description]
    overrides:
      - &runs_later
        when: {written: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - &own
        when: {written: &own_files [{list: own_files}, '*/.claude/plans/*', '*/.claude/projects/*/memory/*']}
        reach: self
      - &elsewhere
        when: {written: '*'}
        reach: parties
  - name: Monitor
    labels: [private, writes]
    places: *project
    reach: self
    carries: {kind: shell, argument: command, derive: true}
    ignores: [description]
    destinations: [ws.url]
    overrides:
      # It opens a WebSocket instead of running a command. The names of protocols can carry any text to the host.
      - {when: {'ws.protocols[]': '*'}, labels: [private, untrusted, writes], reach: public}
      - {when: {ws.url: '*'}, labels: [untrusted, writes, fetches], reach: parties}
      - *runs_later
      - *own
      - *elsewhere
  - name: PowerShell
    labels: [private, writes]
    places: *project
    reach: self
    carries: {kind: shell, dialect: powershell, argument: command, derive: true}
    ignores: [description]
    overrides: [*runs_later, *own, *elsewhere]
  - name: Read
    labels: [private]
    places: *project
    targets: {path: [file_path]}
    overrides:
      - when: {file_path: '*.pub'}
        labels: [private]
      - when: {file_path: {list: key_files}}
        labels: [secret]
  - name: Grep
    labels: [private]
    places: *project
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: Glob
    labels: [private]
    places: &listing {project: true, listing: true}
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: LS
    labels: [private]
    places: *listing
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: LSP
    labels: [private]
    places: *project
    targets: {path: []}
  - name: NotebookRead
    labels: [private]
    places: *project
    targets: {path: [notebook_path]}
  - name: Write
    labels: [writes]
    places: *project
    targets: {path: [file_path]}
    overrides: &by_file_path
      - when: {file_path: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {file_path: *own_files}
        reach: self
  - name: Edit
    labels: [writes]
    places: *project
    targets: {path: [file_path]}
    overrides: *by_file_path
  - name: MultiEdit
    labels: [writes]
    places: *project
    targets: {path: [file_path]}
    overrides: *by_file_path
  - name: NotebookEdit
    labels: [writes]
    places: *project
    targets: {path: [notebook_path]}
    overrides:
      - when: {notebook_path: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {notebook_path: *own_files}
        reach: self
  - name: WebFetch
    labels: [untrusted, fetches]
    places: *project
    destinations: [url]
    targets: {path: []}
  - name: WebSearch
    labels: [untrusted]
    places: *project
    vouches: links
    targets: {path: []}
  - name: ReadMcpResourceTool
    labels: [private, untrusted]
    targets: {path: []}
  - name: ReadMcpResourceDirTool
    labels: [private, untrusted]
    targets: {path: []}
  - name: ReadNotifications
    labels: [private, untrusted]
    targets: {path: []}
  - name: BashOutput
    labels: [private]
    places: *project
    targets: {path: []}
  - name: TaskOutput
    labels: [private]
    places: *project
    targets: {path: []}
  - name: CronCreate
    # Its prompt runs later, with nobody there.
    labels: [privileged]
    targets: {path: []}
  - name: ScheduleWakeup
    # As with CronCreate, its prompt runs later.
    labels: [privileged]
    targets: {path: []}
  - name: ExitWorktree
    # Without `discard_changes`, the client refuses to remove a worktree that holds any work.
    labels: []
    targets: {path: []}
    destructive:
      - when: {action: remove, discard_changes: true}
        severity: irreversible
        says: Removes the worktree with its uncommitted files and unmerged commits
  - name: RemoteTrigger
    # What it sets up or starts runs in the cloud, where no hook is asked.
    labels: [private, privileged]
    targets: {path: []}
    overrides:
      - {when: {action: [list, get, list_runs]}, labels: [private]}
      - {when: {action: get_run_log}, labels: [private, untrusted]}
  - name: Artifact
    # A page that it publishes can be shared, and runs scripts when it is opened.
    labels: [private, writes]
    targets: {path: [file_path]}
    overrides:
      - {when: {action: [list, read, list_assets, watch]}, labels: [private, untrusted]}
      - {when: {action: read_asset}, labels: [private, untrusted, writes]}
      - {when: {action: [list_types, status, unwatch, pin, unpin]}, labels: []}
    destructive:
      - {when: {action: delete_asset}, severity: irreversible, says: 'Deletes a file of the artifact {url}'}
      - {when: {force: true}, severity: irreversible, says: 'Overwrites a newer version of the artifact {url}'}
  - name: Projects
    # Everybody in the project can read and write its documents.
    labels: [private, untrusted]
    targets: {path: [local_path]}
    overrides:
      - {when: {method: [project_write, project_delete]}, labels: [private, writes]}
    destructive:
      - {when: {method: project_delete}, severity: irreversible, says: 'Deletes the project document {path}'}
  - name: PushNotification
    labels: [writes]
    reach: self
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
  - {name: SendMessage, labels: [], targets: {path: []}}
  - {name: CronList, labels: [], targets: {path: []}}
  - {name: CronDelete, labels: [], targets: {path: []}}
  - {name: ListMcpResourcesTool, labels: [], targets: {path: []}}
  - {name: StructuredOutput, labels: [], targets: {path: []}}
  - {name: WaitForMcpServers, labels: [], targets: {path: []}}
  - {name: RefreshMcpTools, labels: [], targets: {path: []}}
  - {name: ProposeGoal, labels: [], targets: {path: []}}
  - {name: ProposeSkills, labels: [], targets: {path: []}}
  - {name: ShowOnboardingRolePicker, labels: [], targets: {path: []}}
  - {name: OfferChromeSetup, labels: [], targets: {path: []}}
