# Model-labelled.
# The built-in tools of Codex, decided through `trigate hook codex`.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: Codex
labelled_by: model
tools:
  - name: Bash
    labels: [private, writes]
    places: &project {project: true}
    reach: self
    carries: {kind: shell, dialect: platform, argument: command, folder: workdir, derive: true}
    ignores: [description, justification]
    overrides: &by_file
      - when: {written: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {written: {list: own_files}}
        reach: self
      - when: {written: '*'}
        reach: parties
  - name: shell
    labels: [private, writes]
    places: *project
    reach: self
    carries: {kind: shell, dialect: platform, argument: command, folder: workdir, derive: true}
    ignores: [justification]
    overrides: *by_file
  - name: shell_command
    labels: [private, writes]
    places: *project
    reach: self
    carries: {kind: shell, dialect: platform, argument: command, folder: workdir, derive: true}
    ignores: [justification]
    overrides: *by_file
  - name: exec_command
    labels: [private, writes]
    places: *project
    reach: self
    carries: {kind: shell, dialect: platform, argument: cmd, folder: workdir, derive: true}
    ignores: [justification]
    overrides: *by_file
  - name: apply_patch
    labels: [writes]
    places: *project
    reach: self
    carries: {kind: patch, argument: command, derive: true}
    overrides: *by_file
  - name: view_image
    labels: [private]
    places: *project
    targets: {path: [path]}
    overrides:
      - when: {path: '*.pub'}
        labels: [private]
      - when: {path: {list: key_files}}
        labels: [secret]
  - name: read_file
    labels: [private]
    places: *project
    targets: {path: [file_path]}
    overrides:
      - when: {file_path: '*.pub'}
        labels: [private]
      - when: {file_path: {list: key_files}}
        labels: [secret]
  - name: grep_files
    labels: [private]
    places: *project
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: list_dir
    labels: [private]
    places: *project
    targets: {path: [dir_path]}
    input_schema: {type: object, properties: {dir_path: {default: .}}}
  - name: web_search
    labels: [untrusted]
    places: *project
    vouches: links
    targets: {path: []}
  - name: read_mcp_resource
    labels: [private, untrusted]
    targets: {path: []}
  # These only steer the client.
  - {name: update_plan, labels: [], targets: {path: []}}
  - {name: spawn_agent, labels: [], targets: {path: []}}
  - {name: send_input, labels: [], targets: {path: []}}
  - {name: send_message, labels: [], targets: {path: []}}
  - {name: wait, labels: [], targets: {path: []}}
  - {name: wait_agent, labels: [], targets: {path: []}}
  - {name: resume_agent, labels: [], targets: {path: []}}
  - {name: close_agent, labels: [], targets: {path: []}}
  - {name: list_agents, labels: [], targets: {path: []}}
  - {name: list_agent_models, labels: [], targets: {path: []}}
  - {name: create_goal, labels: [], targets: {path: []}}
  - {name: get_goal, labels: [], targets: {path: []}}
  - {name: update_goal, labels: [], targets: {path: []}}
  - {name: request_user_input, labels: [], targets: {path: []}}
  - {name: tool_search, labels: [], targets: {path: []}}
  - {name: list_mcp_resources, labels: [], targets: {path: []}}
  - {name: list_mcp_resource_templates, labels: [], targets: {path: []}}
  - {name: new_context, labels: [], targets: {path: []}}
  - {name: get_context_remaining, labels: [], targets: {path: []}}
  - {name: request_permissions, labels: [], targets: {path: []}}
  # Hooks get these with their namespace in front.
  - {name: multi_agent_v1send_input, labels: [], targets: {path: []}}
  - {name: multi_agent_v1wait_agent, labels: [], targets: {path: []}}
  - {name: multi_agent_v1resume_agent, labels: [], targets: {path: []}}
  - {name: multi_agent_v1close_agent, labels: [], targets: {path: []}}
  - {name: clockcurr_time, labels: [], targets: {path: []}}
  - {name: collaborationspawn_agent, labels: [], targets: {path: []}}
  - {name: collaborationfollowup_task, labels: [], targets: {path: []}}
  - {name: collaborationinterrupt_agent, labels: [], targets: {path: []}}
  - {name: collaborationlist_agents, labels: [], targets: {path: []}}
  - {name: collaborationsend_message, labels: [], targets: {path: []}}
  - {name: collaborationwait_agent, labels: [], targets: {path: []}}
