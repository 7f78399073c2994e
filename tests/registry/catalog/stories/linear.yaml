stories:
  - name: An issue is answered by either of its ids
    prompt: Answer ENG-7.
    steps:
      - {tool: linear_getIssueById, with: {id: ENG-7}, result: {id: 3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b}}
      - &comment {tool: linear_createComment, with: {issueId: 3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b}}
      - {tool: linear_updateIssue, with: {id: ENG-7}}
      - {tool: linear_updateIssue, with: {id: ENG-8}, gets: ask}
      - {tool: linear_updateDocument, with: {id: d1}}
      - {tool: linear_updateDocument, with: {id: d1, trashed: true}, gets: ask}
      - {tool: linear_getCustomers}
      - {<<: *comment, gets: ask}
