# Model-labelled.
# The built-in tools of Copilot in VS Code, decided through `trigate hook vscode` or the hook in Claude Code's settings.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: VS Code Copilot
labelled_by: model
tools:
  - name: run_in_terminal
    labels: [private, writes]
    places: &project {project: true}
    reach: self
    carries: {kind: shell, dialect: platform, argument: command, derive: true}
    ignores: [explanation, goal]
    overrides: &by_file
      - when: {written: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {written: {list: own_files}}
        reach: self
      - when: {written: '*'}
        reach: parties
  - name: send_to_terminal
    labels: [private, writes]
    places: *project
    reach: self
    carries: {kind: shell, dialect: platform, argument: command, derive: true}
    overrides: *by_file
  - name: apply_patch
    labels: [writes]
    places: *project
    reach: self
    carries: {kind: patch, argument: input, derive: true}
    ignores: [explanation]
    overrides: *by_file
  - name: read_file
    labels: [private]
    places: *project
    targets: {path: [filePath]}
    overrides: &by_key_file
      - when: {filePath: '*.pub'}
        labels: [private]
      - when: {filePath: {list: key_files}}
        labels: [secret]
  - name: view_image
    labels: [private]
    places: *project
    targets: {path: [filePath]}
    overrides: *by_key_file
  - name: list_dir
    labels: [private]
    places: &listing {project: true, listing: true}
    targets: {path: [path]}
  - name: file_search
    labels: [private]
    places: *listing
    targets: {path: [query]}
  - name: grep_search
    labels: [private]
    places: *project
    targets: {path: [includePattern]}
  - name: copilot_getNotebookSummary
    labels: [private]
    places: *project
    targets: {path: [filePath]}
  - name: read_notebook_cell_output
    labels: [private]
    places: *project
    targets: {path: [filePath]}
  - {name: semantic_search, labels: [private], targets: {path: []}, places: *project}
  - {name: search_workspace_symbols, labels: [private], targets: {path: []}, places: *project}
  - {name: vscode_listCodeUsages, labels: [private], targets: {path: []}, places: *project}
  - {name: test_search, labels: [private], targets: {path: []}, places: *project}
  - {name: test_failure, labels: [private], targets: {path: []}, places: *project}
  - {name: get_errors, labels: [private], targets: {path: []}, places: *project}
  - {name: get_changed_files, labels: [private], targets: {path: []}, places: *project}
  - {name: get_search_view_results, labels: [private], targets: {path: []}, places: *project}
  - {name: read_project_structure, labels: [private], targets: {path: []}, places: *project}
  - {name: get_terminal_output, labels: [private], targets: {path: []}, places: *project}
  - {name: await_terminal, labels: [private], targets: {path: []}, places: *project}
  - {name: terminal_selection, labels: [private], targets: {path: []}}
  - {name: terminal_last_command, labels: [private], targets: {path: []}}
  - {name: get_task_output, labels: [private], targets: {path: []}, places: *project}
  - name: create_file
    labels: [writes]
    places: *project
    targets: {path: [filePath]}
    overrides: &by_file_path
      - when: {filePath: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {filePath: {list: own_files}}
        reach: self
  - name: replace_string_in_file
    labels: [writes]
    places: *project
    targets: {path: [filePath]}
    overrides: *by_file_path
  - name: insert_edit_into_file
    labels: [writes]
    places: *project
    targets: {path: [filePath]}
    overrides: *by_file_path
  - name: edit_notebook_file
    labels: [writes]
    places: *project
    targets: {path: [filePath]}
    overrides: *by_file_path
  - name: multi_replace_string_in_file
    labels: [writes]
    places: *project
    targets: {path: ['replacements[].filePath']}
    overrides:
      - when: {'replacements[].filePath': {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {'replacements[].filePath': {list: own_files}}
        reach: self
  - name: create_directory
    labels: [writes]
    targets: {path: [dirPath]}
    overrides:
      - when: {dirPath: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {dirPath: {list: own_files}}
        reach: self
  # These run or change what is already in the project.
  - {name: runTests, labels: [private, writes], reach: self, targets: {path: []}, places: *project}
  - {name: run_task, labels: [private, writes], reach: self, targets: {path: []}, places: *project}
  - {name: run_notebook_cell, labels: [private, writes], reach: self, targets: {path: []}, places: *project}
  - {name: vscode_renameSymbol, labels: [private, writes], reach: self, targets: {path: []}, places: *project}
  - name: fetch_webpage
    labels: [untrusted, fetches]
    places: *project
    destinations: ['urls[]']
    targets: {path: []}
  - name: github_repo
    labels: [private, untrusted]
    targets: {path: []}
  - name: memory
    # Later conversations are told what it saves.
    labels: [privileged]
    targets: {path: []}
    overrides:
      - {when: {command: view}, labels: [private]}
  - name: create_and_run_task
    # The task's command and its arguments come apart, so the gate cannot read them as one command.
    labels: [private, untrusted, privileged]
    destructive: [{severity: irreversible, says: 'Saves and runs a task, which the gate cannot check: {task.command}'}]
  - name: run_vscode_command
    labels: [private, privileged]
    targets: {path: []}
    destructive: [{severity: irreversible, says: 'Runs the editor command {commandId}, which the gate cannot check'}]
  - name: install_extension
    labels: [privileged]
    targets: {path: []}
  # These only steer the client.
  - {name: manage_todo_list, labels: [], targets: {path: []}}
  - {name: runSubagent, labels: [], targets: {path: []}}
  - {name: search_subagent, labels: [], targets: {path: []}}
  - {name: execution_subagent, labels: [], targets: {path: []}}
  - {name: switch_agent, labels: [], targets: {path: []}}
  - {name: tool_search, labels: [], targets: {path: []}}
  - {name: kill_terminal, labels: [], targets: {path: []}}
  - {name: task_complete, labels: [], targets: {path: []}}
  - {name: vscode_askQuestions, labels: [], targets: {path: []}}
  - {name: vscode_get_confirmation, labels: [], targets: {path: []}}
  - {name: vscode_get_confirmation_with_options, labels: [], targets: {path: []}}
  - {name: vscode_get_terminal_confirmation, labels: [], targets: {path: []}}
  - {name: get_vscode_api, labels: [], targets: {path: []}}
  - {name: get_project_setup_info, labels: [], targets: {path: []}}
  - {name: create_new_workspace, labels: [], targets: {path: []}}
  - {name: create_new_jupyter_notebook, labels: [], targets: {path: []}}
  - {name: resolve_memory_file_uri, labels: [], targets: {path: []}}
