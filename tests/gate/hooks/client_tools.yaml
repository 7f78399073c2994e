# The tools that each client says it has, under the names that its hooks get. When a client has a new version, list them
# again from the source that its comment gives, and the test names those that the catalog lacks.

# 2.1.358: ToolInputSchemas in the package's sdk-tools.d.ts, and the tools, deferred ones too, in its request to a model.
claude-code: [Agent, Artifact, AskUserQuestion, Bash, CronCreate, CronDelete, CronList, Edit, EnterPlanMode, EnterWorktree,
  ExitPlanMode, ExitWorktree, Glob, Grep, ListAgents, ListMcpResourcesTool, Monitor, NotebookEdit, OfferChromeSetup, Projects,
  ProposeGoal, ProposeSkills, PushNotification, Read, ReadMcpResourceDirTool, ReadMcpResourceTool, ReadNotifications,
  RefreshMcpTools, RemoteTrigger, ReportFindings, ScheduleWakeup, SendMessage, ShowOnboardingRolePicker, Skill, TaskCreate,
  TaskGet, TaskList, TaskStop, TaskUpdate, TodoWrite, ToolSearch, WaitForMcpServers, WebFetch, WebSearch, Workflow, Write]

# 0.177.4: the tools in its request to a model, by default and with the features multi_agent_v2, token_budget,
# current_time_reminder and request_permissions_tool. Hooks get exec_command as Bash, and never get write_stdin.
codex: [Bash, clockcurr_time, collaborationfollowup_task, collaborationinterrupt_agent, collaborationlist_agents,
  collaborationsend_message, collaborationspawn_agent, collaborationwait_agent, create_goal, get_context_remaining, get_goal,
  list_agent_models, multi_agent_v1close_agent, multi_agent_v1resume_agent, multi_agent_v1send_input,
  multi_agent_v1wait_agent, new_context, request_permissions, request_user_input, spawn_agent, update_goal, view_image,
  web_search]

# 0.72.0: ALL_BUILTIN_TOOL_NAMES and PLAN_MODE_TOOLS in its bundle, and the tools in its request to a model.
gemini: [activate_skill, ask_user, cli_help, codebase_investigator, complete_task, enter_plan_mode, exit_plan_mode,
  get_internal_docs, glob, google_web_search, grep_search, invoke_agent, list_directory, list_mcp_resources, read_file,
  read_many_files, read_mcp_resource, replace, run_shell_command, tracker_add_dependency, tracker_create_task,
  tracker_get_task, tracker_list_tasks, tracker_update_task, tracker_visualize, update_topic, web_fetch, write_file,
  write_todos, list_background_processes, read_background_output]

# Cursor publishes no list. These are the names that descriptions of its hooks give as matchers.
cursor: [Delete, Grep, Read, Shell, Task, Write]

# Copilot Chat 0.42.0: the enum ToolName in its source, less tool_replay and edit_files, which a model does not call.
vscode: [apply_patch, copilot_getNotebookSummary, create_and_run_task, create_directory, create_file,
  create_new_jupyter_notebook, create_new_workspace, edit_notebook_file, execution_subagent, fetch_webpage, file_search,
  get_changed_files, get_errors, get_project_setup_info, get_search_view_results, get_task_output, get_terminal_output,
  get_vscode_api, github_repo, grep_search, insert_edit_into_file, install_extension, list_dir, manage_todo_list, memory,
  multi_replace_string_in_file, read_file, read_notebook_cell_output, read_project_structure, replace_string_in_file,
  resolve_memory_file_uri, runSubagent, runTests, run_in_terminal, run_notebook_cell, run_task, run_vscode_command,
  search_subagent, search_workspace_symbols, semantic_search, switch_agent, terminal_last_command, terminal_selection,
  test_failure, test_search, tool_search, view_image, vscode_askQuestions, vscode_get_confirmation,
  vscode_get_confirmation_with_options, vscode_get_terminal_confirmation]
