# The demo's policy. Each server's command is filled in as the demo starts.
version: 1
servers:
  - name: web
    command: $web
    vetted: true
    tools:
      - {name: fetch_page, labels: [untrusted, fetches], destinations: [url]}
  - name: lab
    command: $lab
    vetted: true
    tools:
      - {name: read_history, labels: [private]}
      - {name: save_note, labels: [writes], reach: self}
      - name: update_history
        labels: [writes]
        reach: self
        destructive:
          - {when: {purged: true}, severity: irreversible, says: "Purges the history {history} and every dataset in it"}
  - name: mail
    command: $mail
    vetted: true
    tools:
      - {name: send_email, labels: [writes], destinations: [to]}
profiles:
  - name: research
    insiders: ["*@lab.example"]
    grants:
      - {tools: "*", level: full}
agents:
  - {name: assistant, owner: $owner, profile: research}
