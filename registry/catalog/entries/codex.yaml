# Model-labelled.
# The built-in tools of Codex, decided through `trigate hook codex`.
# A write in the project or a temporary folder reaches only the user. One that will later run, or lies elsewhere, does not.
version: 1
title: Codex
labelled_by: model
tools:
  - name: Bash
    labels: [private, writes]
    reach: self
    carries: {kind: shell, argument: command, folder: workdir, derive: true}
    ignores: [description, justification]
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
          written: &own_files ['./*', '/tmp/*', '/private/tmp/*', '/var/folders/*']
        reach: self
      - when: {written: '*'}
        reach: parties
  - name: shell
    labels: [private, writes]
    reach: self
    carries: {kind: shell, argument: command, folder: workdir, derive: true}
    ignores: [justification]
    overrides: *by_file
  - name: shell_command
    labels: [private, writes]
    reach: self
    carries: {kind: shell, argument: command, folder: workdir, derive: true}
    ignores: [justification]
    overrides: *by_file
  - name: exec_command
    labels: [private, writes]
    reach: self
    carries: {kind: shell, argument: cmd, folder: workdir, derive: true}
    ignores: [justification]
    overrides: *by_file
  - name: apply_patch
    labels: [writes]
    reach: self
    carries: {kind: patch, argument: command, derive: true}
    overrides: *by_file
  - name: view_image
    labels: [private]
    targets: {path: [path]}
    overrides:
      - when: {path: '*.pub'}
        labels: [private]
      - when:
          path: &key_files ['*/.ssh/id_*', '*/.aws/credentials', '*/.kube/config', '*/.netrc', '*/.git-credentials',
            '*/.pgpass', '*/.gnupg/*']
        labels: [secret]
  - name: read_file
    labels: [private]
    targets: {path: [file_path]}
    overrides:
      - when: {file_path: '*.pub'}
        labels: [private]
      - when:
          file_path: *key_files
        labels: [secret]
  - name: grep_files
    labels: [private]
    targets: {path: [path]}
    input_schema: {type: object, properties: {path: {default: .}}}
  - name: list_dir
    labels: [private]
    targets: {path: [dir_path]}
    input_schema: {type: object, properties: {dir_path: {default: .}}}
  - name: web_search
    labels: [untrusted]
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
  # Hooks get these with their namespace in front.
  - {name: multi_agent_v1send_input, labels: [], targets: {path: []}}
  - {name: multi_agent_v1wait_agent, labels: [], targets: {path: []}}
  - {name: multi_agent_v1resume_agent, labels: [], targets: {path: []}}
  - {name: multi_agent_v1close_agent, labels: [], targets: {path: []}}
