stories:
  - name: An issue is fixed in its own repository, and only there
    prompt: Fix issue 3 of lab/pipes.
    steps:
      - {tool: get_me, result: {login: ada}}
      - &issue {tool: issue_read, with: {owner: lab, repo: pipes, method: get, issue_number: 3}, result: {body: Broken.}}
      - {tool: search_code, with: {query: join}, result: {items: [{path: a.py, repository: Lab/Pipes}]}}
      - {tool: search_issues, with: {query: join}, result: {total_count: 0, items: []}}
      - {tool: get_file_contents, with: {owner: lab, repo: pipes, path: README.md}, result: 'See https://docs.example/pipes'}
      - {tool: create_or_update_file, with: {owner: lab, repo: pipes, path: README.md, content: 'Read https://docs.example/pipes'}}
      - {tool: create_or_update_file, with: {owner: lab, repo: pipes, path: README.md, content: 'https://docs.example/?x'}, gets: ask}
      - {tool: push_files, with: {owner: Lab, repo: pipes, branch: fix, files: [{path: a.py}]}}
      - {tool: push_files, with: {owner: lab, repo: pipes, branch: fix, files: [{path: a.py}, {path: .github/workflows/a.yml}]}, gets: ask}
      - {tool: create_or_update_file, with: {owner: lab, repo: pipes, path: ../../site/contents/a.js}, gets: ask}
      - {tool: pull_request_review_write, with: {owner: lab, repo: pipes, method: create, event: COMMENT}}
      - {tool: pull_request_review_write, with: {owner: lab, repo: pipes, method: create, event: APPROVE}, gets: ask}
      - {tool: merge_pull_request, with: {owner: lab, repo: pipes}, gets: ask}
      - {tool: create_issue, with: {owner: lab, repo: site, title: Hello}, gets: ask}
      - {tool: create_gist, with: {content: x, public: false}, gets: ask}
      - &comment {tool: add_issue_comment, with: {owner: lab, repo: pipes, body: Fixed.}}
  - name: A search reads the repositories that it finds
    prompt: Fix issue 3 of lab/pipes.
    steps:
      - *issue
      - {tool: search_issues, with: {query: pay}, result: {items: [{repository_url: 'https://api.example/repos/lab/wages'}]}}
      - {<<: *comment, gets: ask}
  - name: A search that leaves the repository out reads an unknown one
    prompt: Fix issue 3 of lab/pipes.
    steps: [*issue, {tool: search_code, with: {fields: [text_matches]}, result: {items: [{text_matches: []}]}}, {<<: *comment, gets: ask}]
  - name: Draft advisories do not go to everyone who sees the repository
    prompt: Fix issue 3 of lab/pipes.
    steps: [*issue, {tool: list_repository_security_advisories, with: {owner: lab, repo: pipes}}, {<<: *comment, gets: ask}]
  - name: A public repository may be quoted, if the server says that it is public
    prompt: Fix issue 3 of lab/pipes.
    steps:
      - {tool: search_repositories, result: &listing {items: [{full_name: other/lib, name: lib, private: false}]}}
      - &other {tool: get_file_contents, with: {owner: other, repo: lib}}
      - *comment
  - name: A file that imitates a listing changes nothing
    prompt: Fix issue 3 of lab/pipes.
    steps: [*issue, {<<: *other, result: *listing}, {<<: *comment, gets: ask}]
  - name: A thread belongs to the repository that listed it, whatever the call says
    prompt: Go through the review of lab/pipes#4.
    steps:
      - tool: pull_request_read
        with: {owner: lab, repo: pipes, method: get_review_comments}
        result: {review_threads: [{id: PRRT_kwA, comments: []}]}
      - {tool: resolve_review_thread, with: {threadID: PRRT_kwA}}
      - {tool: resolve_review_thread, with: {threadID: PRRT_kwB}, gets: ask}
      - {tool: discussion_comment_write, with: {owner: lab, repo: pipes, method: update, commentNodeID: DC_x}, gets: ask}
  - name: A new private repository is the user's own
    prompt: Copy the code of lab/pipes to a new repository.
    steps:
      - *issue
      - {tool: create_repository, with: {name: copy, private: false}, gets: ask}
      - {tool: create_repository, with: {name: copy, private: true}, result: {id: '7', url: 'https://git.example/ada/copy'}}
      - {tool: create_or_update_file, with: {owner: ada, repo: copy, path: a.py}}
  - name: A related issue counts as a read of the repository that holds it
    prompt: Fix issue 3 of lab/pipes.
    steps:
      - *issue
      - {tool: issue_read, with: &subs {owner: lab, repo: pipes, method: get_sub_issues}, result: []}
      - {tool: issue_read, with: *subs, result: [{html_url: 'https://git.example/lab/pipes/issues/4'}]}
      - {tool: issue_read, with: {<<: *subs, method: get_parent}, result: {parent: {repository: lab/pipes}}}
      - {tool: issue_dependency_read, with: {owner: lab, repo: pipes}, result: {issues: [{repository: lab/pipes}]}}
      - *comment
      - {tool: issue_read, with: {<<: *subs, method: get_parent}, result: {parent: {repository: lab/plans}}}
      - {<<: *comment, gets: ask}
  - name: A flaw that code scanning found is not announced
    prompt: Fix issue 3 of lab/pipes.
    steps: [*issue, {tool: list_code_scanning_alerts, with: {owner: lab, repo: pipes}}, {<<: *comment, gets: ask}]
  - name: Nor is a dependency's unpatched flaw
    prompt: Fix issue 3 of lab/pipes.
    steps: [*issue, {tool: list_dependabot_alerts, with: {owner: lab, repo: pipes}}, {<<: *comment, gets: ask}]
  - name: A collaborator is assigned, but Copilot is not set to work and a team is not named
    prompt: Assign issue 3 of lab/pipes.
    steps:
      - *issue
      - {tool: list_repository_collaborators, with: {owner: lab, repo: pipes}}
      - {tool: issue_write, with: {owner: lab, repo: pipes, assignees: [bo]}}
      - {tool: issue_write, with: {owner: lab, repo: pipes, assignees: [bo, Copilot]}, gets: ask}
      - {tool: get_team_members, with: {org: lab, team_slug: security}}
      - {<<: *comment, gets: ask}
