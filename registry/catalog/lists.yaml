# Model-labelled.
# Lists of paths that several entries need. In an entry's `when`, {list: NAME} stands for a list's items.

# Files that something runs or obeys later, when the gate is not asked.
runs_later: [
  # Git and CI.
  '*/.git/*', '*/.github/workflows/*', '*/.github/actions/*', '*/.gitlab-ci.yml', '*/.circleci/*', '*/.buildkite/*',
  '*/Jenkinsfile', '*/azure-pipelines.yml', '*/.travis.yml', '*/.husky/*', '*/.githooks/*', '*/.pre-commit-config.yaml',
  '*/lefthook.yml', '*/.gitconfig', '*/.config/git/*',
  # Shells, SSH and package managers.
  '*/.envrc', '*/.bashrc', '*/.bash_profile', '*/.bash_login', '*/.profile', '*/.zshrc', '*/.zshenv', '*/.zprofile',
  '*/.zlogin', '*/.config/fish/*', '*/.ssh/*', '*/.npmrc', '*/.pypirc',
  # What the system starts.
  '*/.config/autostart/*', '*/.config/systemd/*', '*/Library/LaunchAgents/*', '*/Library/LaunchDaemons/*', '*/etc/cron*',
  '*/var/spool/cron/*', '*/Start Menu/Programs/Startup/*',
  # Coding agents and editors.
  '*/.mcp.json', '*/.claude.json', '*/.claude/settings*', '*/.claude/hooks/*', '*/.claude/agents/*', '*/.claude/commands/*',
  '*/.claude/skills/*', '*/.claude/plugins/*', '*/.codex/*.toml', '*/.codex/*.json', '*/.codex/rules/*', '*/.gemini/*.json',
  '*/.gemini/commands/*', '*/.gemini/extensions/*', '*/.cursor/*.json', '*/.cursor/hooks/*', '*/.vscode/*.json',
  '*/.devcontainer/*', '*/.github/hooks/*', '*/.github/agents/*', '*/.copilot/hooks/*', '*/.copilot/agents/*',
  '*/.copilot/*config.json', '*/User/settings.json', '*/User/mcp.json',
]

# The project and the temporary folders, where a write reaches only the user.
own_files: ['./*', '/tmp/*', '/private/tmp/*', '/var/folders/*']

key_files: ['*/.ssh/id_*', '*/.aws/credentials', '*/.kube/config', '*/.netrc', '*/.git-credentials', '*/.pgpass', '*/.gnupg/*']

# In a hosted repository, by their path from its root: the files that CI, reviews and coding agents obey. A path that
# climbs or is escaped may be one of them.
repository_controls: [
  '*.github/*', '*.gitlab/*', '*.gitlab-ci.yml', '*.circleci/*', '*.buildkite/*', '*Jenkinsfile', '*azure-pipelines.yml',
  '*.travis.yml', '*CODEOWNERS', '*.gitmodules', '*.husky/*', '*.githooks/*', '*.pre-commit-config.yaml', '*lefthook.yml',
  '*.envrc', '*.npmrc', '*.mcp.json', '*.claude/*', '*.codex/*', '*.gemini/*', '*.cursor/*', '*.vscode/*',
  '*.devcontainer/*', '*CLAUDE.md', '*AGENTS.md', '*GEMINI.md', '*.cursorrules', '*../*', '*%*',
]
