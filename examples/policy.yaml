version: 1
users:
  - {name: ada}
servers:
  - name: office  # No command or url: the tools run in your program, and Trigate only decides.
    vetted: true
    tools:
      - {name: read_inbox, labels: [private, untrusted]}
      - {name: send_mail, labels: [writes], destinations: [to]}
profiles:
  - name: assistant
    insiders: ["*@example.org"]
    grants:
      - {tools: "office/*", level: write}
agents:
  - {name: assistant, owner: ada, profile: assistant}
