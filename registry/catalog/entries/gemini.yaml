# Model-labelled.
# The built-in tools of Gemini CLI, decided through `trigate hook gemini`.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: Gemini CLI
labelled_by: model
tools:
  - name: run_shell_command
    labels: [private, writes]
    places: &project {project: true}
    reach: self
    carries: {kind: shell, dialect: platform, argument: command, folder: dir_path, derive: true}
    ignores: [description]
    overrides: &by_file
      - when: {written: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {written: &own_files [{list: own_files}, '*/.gemini/tmp/*']}
        reach: self
      - when: {written: '*'}
        reach: parties
  - name: read_file
    labels: [private]
    places: *project
    targets: {path: [file_path, absolute_path]}
    overrides:
      - when: {file_path: '*.pub'}
        labels: [private]
      - when: {file_path: {list: key_files}}
        labels: [secret]
  - name: read_many_files
    labels: [private]
    places: *project
    targets: {path: ['include[]', 'paths[]']}
  - name: glob
    labels: [private]
    places: &listing {project: true, listing: true}
    targets: {path: [dir_path]}
    input_schema: {type: object, properties: {dir_path: {default: .}}}
  - name: grep_search
    labels: [private]
    places: *project
    targets: {path: [dir_path]}
    input_schema: {type: object, properties: {dir_path: {default: .}}}
  - name: search_file_content
    labels: [private]
    places: *project
    targets: {path: [dir_path]}
    input_schema: {type: object, properties: {dir_path: {default: .}}}
  - name: list_directory
    labels: [private]
    places: *listing
    targets: {path: [dir_path]}
    input_schema: {type: object, properties: {dir_path: {default: .}}}
  - name: write_file
    labels: [writes]
    places: *project
    targets: {path: [file_path]}
    overrides: &by_file_path
      - when: {file_path: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {file_path: *own_files}
        reach: self
  - name: replace
    labels: [writes]
    places: *project
    targets: {path: [file_path]}
    overrides: *by_file_path
  - name: web_fetch
    # Its addresses usually stand in `prompt`, where they count as links. This reach lets a call pass on those alone.
    reach: organization
    labels: [untrusted, fetches]
    places: *project
    destinations: [url]
    targets: {path: []}
  - name: google_web_search
    labels: [untrusted]
    places: *project
    vouches: links
    targets: {path: []}
  - name: read_mcp_resource
    labels: [private, untrusted]
    targets: {path: []}
  - name: read_background_output
    labels: [private]
    places: *project
    targets: {path: []}
  - name: save_memory
    # Every later conversation is told what it saves.
    labels: [privileged]
    targets: {path: []}
  # These only steer the client.
  - {name: invoke_agent, labels: [], targets: {path: []}}
  - {name: codebase_investigator, labels: [], targets: {path: []}}
  - {name: cli_help, labels: [], targets: {path: []}}
  - {name: activate_skill, labels: [], targets: {path: []}}
  - {name: write_todos, labels: [], targets: {path: []}}
  - {name: update_topic, labels: [], targets: {path: []}}
  - {name: ask_user, labels: [], targets: {path: []}}
  - {name: enter_plan_mode, labels: [], targets: {path: []}}
  - {name: exit_plan_mode, labels: [], targets: {path: []}}
  - {name: get_internal_docs, labels: [], targets: {path: []}}
  - {name: complete_task, labels: [], targets: {path: []}}
  - {name: list_background_processes, labels: [], targets: {path: []}}
  - {name: list_mcp_resources, labels: [], targets: {path: []}}
  - {name: tracker_create_task, labels: [], targets: {path: []}}
  - {name: tracker_update_task, labels: [], targets: {path: []}}
  - {name: tracker_get_task, labels: [], targets: {path: []}}
  - {name: tracker_list_tasks, labels: [], targets: {path: []}}
  - {name: tracker_add_dependency, labels: [], targets: {path: []}}
  - {name: tracker_visualize, labels: [], targets: {path: []}}
