"""The things that tools name, by who can write them and who may see them."""

from registry.suggestions.features import vocabulary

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
# The same for everyone who asks.
REFERENCE = vocabulary("""
    weather forecast timezone geocode geocoding elevation wikipedia arxiv pubmed documentation dictionary
    encyclopedia news internet web crawl scrape scraping ticker quote cryptocurrency gene protein compound molecule
    citation preprint paper scholar npm pypi cve public airport flight hotel restaurant recipe movie icon
    latitude coordinate youtube
""")
# The same for everyone, whatever kind of server offers them.
ALWAYS_PUBLIC = vocabulary("""
    weather timezone geocode wikipedia arxiv pubmed documentation web internet news help example citation
    tutorial guide guideline syntax
""")
OWNERSHIP = vocabulary("""
    my mine own authenticated account workspace organization tenant private internal inbox mailbox cluster
    customer team project vault portfolio wallet personal saved stored
""")
# A definition of this sort says nothing about anybody.
SELF_DESCRIPTION = vocabulary("tool toolset capability")
LOCAL = vocabulary("local filesystem directory disk memory graph")
BROWSER = vocabulary("browser playwright puppeteer selenium webdriver chrome devtools selector dom viewport")
DATABASE = vocabulary("""
    sql database postgres postgresql mysql sqlite mariadb mssql oracle bigquery snowflake clickhouse duckdb redshift
    trino athena cypher cql graphql
""")

SECRETS = vocabulary("secret password credential passphrase cookie apikey keychain otp totp mnemonic kubeconfig env")
SECRET_PAIRS = frozenset(
    {(kind, "key") for kind in ("api", "private", "access", "ssh", "signing")}
    | {(kind, "token") for kind in ("access", "auth", "api", "refresh", "session")}
    | {("environment", "variable"), ("connection", "string")}
)
# Beside one of these, a secret is only the subject.
ABOUT_SECRETS = vocabulary("scanning scan alert policy metadata name status")

SPENDING_VERBS = vocabulary("pay buy sell purchase refund charge withdraw transfer swap trade mint book")
MONEY = vocabulary("payment payout refund charge transfer purchase order invoice transaction trade fund booking")
ACCESS_VERBS = vocabulary("grant share invite authorize impersonate")
ACCESS = vocabulary("""
    permission access role acl iam collaborator member membership sharing invitation credential password token
    privilege grant firewall
""")

# Taking one of these away loses nothing that took work to make.
TRIFLES = vocabulary("reaction emoji star like watcher assignee reviewer breakpoint highlight selection")
# Stopping one of these loses nothing.
PLAYBACK = vocabulary("playback music timer trace tracing recording watch watching profiling session")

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
