"""The things that tools name, by who can write them and who may see them."""

import re

from registry.suggestions.features import singular, vocabulary

# Free text that reaches a system from people outside it, or from anyone who shares it.
OUTSIDE_TEXT = vocabulary("""
    mail email inbox mailbox message msg sms voicemail thread reply conversation chat dm mention notification comment
    discussion post tweet toot feed timeline rss review feedback rating response submission answer survey ticket issue
    bug case incident story epic task card todo request pr mr diff patch commit changelog release gist snippet readme
    code blob doc document page wiki article blog note block content text body attachment transcript transcription
    caption subtitle recording meeting event invitation agenda calendar log console stacktrace trace span error
    exception crash breadcrumb stdout output web website webpage site url html markdown pdf news headline paper
    abstract preprint publication video podcast lead dispute row record cell spreadsheet sheet slide presentation
    screenshot snapshot clipboard advisory bookmark highlight annotation listing activity item entry worklog blame
    customer
""")
# Names, numbers and settings, which the owner or the system itself sets.
STRUCTURE = vocabulary("""
    schema table column field index database db collection bucket namespace region zone cluster node instance type
    kind category label tag status state transition priority setting config configuration preference option permission
    role policy scope quota limit usage cost price pricing billing balance budget metric stat statistic count size
    total version health capability extension migration key token secret credential id me whoami myself self user
    member team group organization org account workspace project folder directory tree branch environment variable
    filter rule trigger webhook subscription plan time timezone date datasource connection context model template
    language currency device area domain certificate volume network info metadata revision allowed availability
    freebusy color tool toolset job sprint board space dashboard monitor oncall schedule coupon product payout
    warehouse catalog service deployment function link path name identity collaborator property definition
    forecast weather elevation direction
""")
# Whoever makes one chooses its name, and outsiders can make one.
NAMED_BY_OUTSIDERS = vocabulary("channel room chat conversation guild branch repo repository fork drive")
# The same for everyone who asks.
REFERENCE = vocabulary("""
    weather forecast timezone geocode geocoding elevation wikipedia arxiv pubmed documentation thesaurus encyclopedia
    news internet web crawl scrape scraping ticker quote cryptocurrency crypto gene protein compound molecule
    citation preprint paper scholar npm pypi cve public airport flight hotel restaurant recipe movie icon
    latitude coordinate geographic youtube trending stock dividend earning government gov literature
    biomedical leaderboard esport timetable station nearby
""")
# The same for everyone, whatever kind of server offers them.
ALWAYS_PUBLIC = vocabulary("""
    weather timezone geocode wikipedia arxiv pubmed documentation web internet news help example citation
    tutorial guide guideline syntax
""")
OWNERSHIP = vocabulary("""
    my mine own authenticated account workspace organization tenant private internal inbox mailbox cluster
    customer team project vault portfolio wallet personal saved stored inventory warehouse sku bucket
""")
# A definition of this sort says nothing about anybody.
SELF_DESCRIPTION = vocabulary("tool toolset capability")
LOCAL = vocabulary("local filesystem directory disk memory graph")
BROWSER = vocabulary("browser playwright puppeteer selenium webdriver chrome devtools selector dom viewport")
DATABASE = vocabulary("""
    sql database postgres postgresql mysql sqlite mariadb mssql oracle bigquery snowflake clickhouse duckdb redshift
    trino athena cypher cql graphql
""")

SQL_DIALECTS = {
    **{singular(name): name for name in ("postgres", "mysql", "sqlite", "oracle", "bigquery", "snowflake", "duckdb")},
    **{singular(name): name for name in ("clickhouse", "redshift", "trino", "databricks")},
    **{"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql"},
}
DATABASE_ARGUMENT = re.compile(
    r"(?:project|database|db|connection|instance|cluster|branch|schema)(?:_(?:id|name|path|ref))?"
)
# With one of these, the caller chooses the machine that gets the call.
HOST_ARGUMENT = re.compile(r"(?:\w+_)?(?:connection_string|dsn|host|hostname|url|uri)")
MAIL = vocabulary("mail email gmail inbox mailbox")
SAVED_QUERIES = vocabulary("saved card question dashboard alert monitor schedule snippet template")

FILES = vocabulary("file filename filepath directory dir folder")
FILE_CONTENT = vocabulary("file content text")
ON_DISK = vocabulary("local locally disk filesystem")
HOSTED = vocabulary("""
    remote cloud bucket dropbox onedrive sharepoint gdrive drive nextcloud webdav ftp sftp ssh repo repository branch
    github gitlab container pod website wordpress site hosting
""")
# A change to one of these is no edit of a document: it changes what runs, or other people read it.
NOT_DOCUMENTS = vocabulary("""
    config configuration setting cron crontab job task schedule hook process package service issue ticket message
""")
PICTURES = vocabulary("chart diagram graph plot mindmap map cloud image picture qr qrcode")
WEB_PAGES = vocabulary("webpage website web form")
# Their audience differs from one to the next.
WITH_GUESTS = vocabulary("calendar event meeting appointment invitation email mail")
# Fewer people see these than see the place that holds them.
RESTRICTED = vocabulary("secret variable credential key token confidential private alert advisory vulnerability log")
DIRECTORY = vocabulary("contact employee colleague staff")
# Where there are these, people sign themselves up as contacts.
CUSTOMERS = vocabulary("""
    customer lead deal ticket subscriber campaign company invoice form conversation chat room friend request
""")

SECRETS = vocabulary("secret password credential passphrase cookie apikey keychain otp totp mnemonic kubeconfig env")
SECRET_PAIRS = frozenset(
    {(kind, "key") for kind in ("api", "private", "access", "secret", "signing")}
    | {(kind, "token") for kind in ("access", "auth", "api", "refresh", "session")}
    | {("environment", "variable"), ("connection", "string")}
)
# Beside one of these, a secret is only the subject.
ABOUT_SECRETS = vocabulary("scanning scan alert policy metadata name status")

SPENDING_VERBS = vocabulary("pay buy sell purchase refund charge withdraw transfer swap trade mint book donate tip")
MONEY = vocabulary("""
    money payment payout refund charge transfer purchase order invoice transaction trade fund booking cash coin
""")
# A change to one of these changes what is paid.
PRICES = vocabulary("amount price quantity qty notional proration")
PAYEES = frozenset({"recipient", "payee", "iban", "to", "to_address", "beneficiary", "destination"})
ACCESS_VERBS = vocabulary("grant share invite authorize impersonate")
ACCESS = vocabulary("""
    permission access role acl iam collaborator member membership sharing invitation credential password token
    privilege grant firewall key ownership visibility rls
""")
# They go on acting after the conversation has ended.
LASTING = vocabulary("webhook forwarding redirect release deployment gateway")
STORED_CODE = vocabulary("function trigger procedure")

# Taking one of these away loses nothing that took work to make.
TRIFLES = vocabulary("""
    reaction emoji star like vote watcher follower assignee reviewer breakpoint highlight selection cart basket cache
    zoom camera console
""")
# Removing one of these from something deletes neither of the two.
CONNECTIONS = vocabulary("label tag flag link dependency dependent association")
# Stopping or disabling one of these locks people out, or takes down what they use.
IN_SERVICE = vocabulary("""
    instance server service database cluster container vm machine application app deployment user account key
""")
# Archiving one of these only files it.
FILED = vocabulary("email mail message thread chat conversation notification")

CODE_ARGUMENTS = frozenset(
    {"code", "script", "command", "cmd", "javascript", "js", "python", "python_code", "source_code", "shell_command"}
    | {"cli_command", "command_line", "function", "expression", "applescript", "script_content"}
)
CODE = vocabulary("""
    code script command cmd shell bash terminal python javascript js applescript powershell cli ssh function lambda
    process cell kubectl
""")
QUERY_ARGUMENTS = frozenset({"sql", "query", "statement", "sql_query", "sql_statement", "cypher", "stmt", "mutation"})
QUERIES = vocabulary("query sql statement cypher graphql dml ddl")
ACTION_ARGUMENTS = frozenset(
    {"action", "method", "operation", "op", "command", "subcommand", "mode", "verb", "http_method", "operation_type"}
    | {"action_type"}
)
URL_WORDS = vocabulary("url uri href link website")
