"""Invented, model-labelled listings: labels (in lower case where either will do) | name | description | arguments."""

import pytest

from registry.suggestions import suggest_offline
from tests.registry.suggestions.support import letters, tool

LISTINGS = {
    "tracker": """
        PU | tracker_get_issue | Get details of an issue | issue_key
        PU | tracker_search | Search issues with a query language | jql
        P | tracker_get_transitions | Get the status transitions of an issue | issue_key
        W | tracker_transition_issue | Transition an issue to a new status | issue_key
        W | tracker_add_comment | Add a comment to an issue | issue_key body
        WD | tracker_delete_issue | Delete an issue | issue_key
        PU | tracker_get_sprint_issues | Get the issues of a sprint | sprint_id
        PU | tracker_merge_request_notes | Lists the notes on a merge request | id
        W | tracker_log_work | Records time spent on an issue | issue_key
    """,
    "chat": """
        PU | conversations_history | Get messages from a channel | channel_id
        PU | conversations_replies | Get a thread of messages | channel_id
        Pu | channels_list | Get the list of channels |
        W | chat_post | Post a message | channel_id text
        W | markAsRead | Marks a chat as read | chat_id
        W | remove_reaction | Remove a reaction | message_id
        PU | get_last_interaction | Get the most recent message with a contact | jid
    """,
    "payments": """
        Pu | list_customers | Fetches customers | limit
        P | retrieve_balance | Retrieves the balance |
        W | create_refund | Refunds a payment | payment_id
        WD | cancel_subscription | Cancels a subscription | subscription
        u | search_documentation | Search the product documentation | question
        U | company_search | Search the web for a company | query
    """,
    "database": """
        PU | query | Run a read-only SQL query | sql
        PUWD | execute_statement | Execute any SQL statement | sql
        P | describe_table | Show a table's columns | table
        P | list_databases | List the databases |
        PU | find | Run a find query against a collection | collection filter
        PU | sample_rows | Sample some rows of a table | table
        WD | drop-collection | Removes a collection | collection
        WD | update-many | Updates all documents that match a filter | collection filter
        W | insert-many | Insert documents | collection
    """,
    "cloud": """
        P | containers_list | List containers |
        PU | container_logs | Get the logs of a container | name
        PUWD | container_exec | Execute a command in a container | name command
        PUWD | call_cloud | Execute CLI commands | cli_command
        PUWD | ctl_generic | Execute any command with the given flags | command
        WD | terminate_instance | Terminates an instance | id
        Wd | scale_deployment | Scale a deployment | name
        WD | chart_uninstall | Uninstall a release | name
        Pu | nodes_top | Resource use of nodes |
        W | port_forward | Forward a local port | name
    """,
    "browser": """
        pUW | browser_navigate | Navigate to a URL | url
        pUWd | browser_click | Click an element | selector
        PU | browser_take_screenshot | Take a screenshot of the page |
        PUWD | browser_evaluate | Evaluate JavaScript on the page | script
        PU | browser_console | Returns the console's messages |
        pUW | browser_select | Select an option in a dropdown | selector
    """,
    "search": """
        U | acme_web_search | Performs a web search | query
        U | acme_news | Recent news about a topic | query
        UW | acme_scrape | Scrape content from a web page | url
        UW | acme_crawl | Starts a crawl of a website | url
        U | acme_company_research | Research a company on the web | company
    """,
    "weather": """
        - | get_forecast | Get the weather forecast | latitude longitude
        u | get_alerts | Get weather alerts for a state | state
        - | convert_units | Convert between units | value
    """,
    "home": """
        W | HassTurnOn | Turns on a device | name
        P | get_entity_state | Get the state of a device | entity_id
        Wd | call_service | Call a service | domain service
        W | set_temperature | Sets the thermostat | degrees
    """,
    "notes": """
        Pu | get_note | Read a note in your vault | path
        W | append_content | Append to a note | path content
        WD | write_note | Write a note, overwriting any that exists | path content
        Wd | find_and_replace | Find and replace text | path
        WD | empty_trash | Empties the trash |
        - | add | Adds two numbers | a b
        - | think | A scratchpad for reasoning | thought
    """,
}


@pytest.mark.parametrize("kind", LISTINGS)
def test_a_kind_of_server_gets_the_labels_that_a_curator_would_give(kind):
    rows = [[cell.strip() for cell in line.split("|")] for line in LISTINGS[kind].strip().splitlines()]

    suggestions = suggest_offline([tool(name, text, *arguments.split()) for _, name, text, arguments in rows])

    wrong = {
        name: letters(suggestion)
        for (wanted, name, *_), suggestion in zip(rows, suggestions, strict=True)
        if {each for each in letters(suggestion) if each.lower() not in wanted} != set(filter(str.isupper, wanted))
    }
    assert wrong == {}
