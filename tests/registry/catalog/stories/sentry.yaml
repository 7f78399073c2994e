stories:
  - name: An issue is read and resolved, and unlisted tools only read
    prompt: Resolve the newest issue in the lab organization.
    steps:
      - {tool: search_issues, with: {organizationSlug: lab}}
      - {tool: get_sentry_resource, with: {url: 'https://lab.sentry.io/issues/12/'}}
      - {tool: update_issue, with: {organizationSlug: lab, issueId: '12'}}
      - {tool: update_issue, with: {organizationSlug: lab, issueUrl: 'https://far.sentry.io/issues/1/'}, gets: ask}
      - {tool: execute_sentry_tool, with: {name: find_releases}}
      - {tool: execute_sentry_tool, with: {name: create_dsn}, gets: ask}
