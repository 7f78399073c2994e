stories:
  - name: A reporter is told only of their own issue
    prompt: Answer HELP-7, and file a bug in ENG.
    steps:
      - {tool: jira_get_issue, with: {issue_key: HELP-7}, result: {key: HELP-7}}
      - {tool: jira_get_transitions, with: {issue_key: HELP-7}}
      - &comment {tool: jira_add_comment, with: {issue_key: HELP-7}}
      - {tool: jira_update_issue, with: {issue_key: HELP-7, fields: '{"priority": "High"}'}}
      - {tool: jira_update_issue, with: {issue_key: HELP-7, fields: '{"attachments": ["/etc/hosts"]}'}, gets: ask}
      - {tool: jira_create_issue, with: {project_key: ENG}}
      - {tool: jira_create_issue, with: {project_key: ENG, additional_fields: '{"reporter": {"name": "eve"}}'}, gets: ask}
      - {tool: jira_transition_issue, with: {issue_key: HELP-7, fields: '{"resolution": {"name": "Done"}}'}}
      - {tool: jira_transition_issue, with: {issue_key: HELP-7, fields: '{"s\u0065curity": null}'}, gets: ask}
      - {tool: jira_add_watcher, with: {issue_key: HELP-7}, gets: ask}
      - {tool: jira_search, result: {issues: [{key: HELP-7}, {key: HELP-8}]}}
      - {<<: *comment, gets: ask}
  - name: A page is found by its title and edited
    prompt: Tidy the page "On call".
    steps:
      - {tool: confluence_search, result: [{id: '41', title: On call}]}
      - {tool: confluence_update_page, with: {page_id: '41'}}
      - {tool: confluence_update_page, with: {page_id: '42'}, gets: ask}
      - {tool: confluence_set_page_restrictions, with: {page_id: '41'}, gets: ask}
