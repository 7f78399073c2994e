# Model-labelled.
# The built-in tools of Cursor, decided through `trigate hook cursor`.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: Cursor
labelled_by: model
tools:
  - name: Shell
    labels: [private, writes]
    places: &project {project: true}
    reach: self
    carries: {kind: shell, dialect: platform, argument: command, folder: working_directory, derive: true}
    ignores: [description, explanation]
    overrides: &by_file
      - when: {written: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {written: &own_files [{list: own_files}, '*/.cursor/plans/*']}
        reach: self
      - when: {written: '*'}
        reach: parties
  - name: Read
    labels: [private]
    places: *project
    targets: {path: [file_path, path]}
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
    targets: {path: [target_directory]}
    input_schema: {type: object, properties: {target_directory: {default: .}}}
  - name: LS
    labels: [private]
    places: *listing
    targets: {path: [target_directory]}
    input_schema: {type: object, properties: {target_directory: {default: .}}}
  - name: SemanticSearch
    labels: [private]
    places: *project
    targets: {path: []}
  - name: ReadLints
    labels: [private]
    places: *project
    targets: {path: []}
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
  - name: StrReplace
    labels: [writes]
    places: *project
    targets: {path: [file_path]}
    overrides: *by_file_path
  - name: EditNotebook
    labels: [writes]
    places: *project
    targets: {path: [target_notebook]}
    overrides:
      - when: {target_notebook: {list: runs_later}}
        labels: [privileged]
        reach: parties
      - when: {target_notebook: *own_files}
        reach: self
  - name: Delete
    labels: [writes]
    targets: {path: [file_path]}
    overrides: *by_file_path
    destructive: [{severity: recoverable, says: 'Deletes the file {file_path}'}]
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
