"""The verbs of tool names, by what they do. A word that is as often a noun is kept apart, as weaker evidence."""

from registry.suggestions.features import vocabulary

READS = vocabulary("""
    get list read search find fetch retrieve show describe lookup look browse inspect explore ls cat grep glob peek
    recall discover enumerate examine obtain return provide display gather whoami mget hget hgetall lrange smembers
    zrange xrange recommend suggest summarize summarise analyze analyse explain diagnose investigate identify locate
    scrape crawl extract tell
""")
WEAK_READS = vocabulary("""
    query view check count download export diff compare log status info detail stat preview scan aggregate select tail
    head watch poll wait monitor open load ask research snapshot screenshot capture blame history trace debug audit
    report verify detect measure ping health overview summary top filter map resolve autocomplete help exist
    sample
""")
# They work on their arguments alone.
COMPUTES = vocabulary("""
    calculate compute convert echo think reason parse encode decode hash translate validate lint estimate sum multiply
    subtract divide solve simplify geocode tokenize classify predict transcribe sleep
""")

ERASES = vocabulary("""
    delete del remove rm rmdir drop destroy purge erase wipe truncate prune clear flush expunge unlink shred discard
    uninstall terminate kill reset overwrite forget teardown deprovision decommission evict redact burn hdel srem lrem
    zrem xdel lpop rpop spop ltrim xtrim flushall flushdb clean cleanup empty obliterate undeploy reimage reinstall
""")
# What they take away can usually be put back.
WITHDRAWS = vocabulary("""
    trash archive cancel revoke deactivate disable suspend ban kick void abort unpublish rollback drain deregister
    unregister shutdown retire expire invalidate dissolve stop unshare
""")
CHANGES = vocabulary("""
    update edit modify replace write put apply upsert manage alter change restore revert rebase amend mutate migrate
    rotate regenerate restart reboot recreate undo rewrite
""")
ADDS = vocabulary("""
    create add insert append prepend send reply forward publish submit upload save invite assign unassign attach
    detach approve reject decline accept mark enable activate install register subscribe unsubscribe follow unfollow
    notify respond react rename move duplicate remember memorize initialize init mkdir grant pay buy sell withdraw
    provision launch start resume pause retry rerun toggle turn adjust configure connect disconnect join leave unpin
    unstar unlock unarchive reopen close finalize acknowledge dismiss snooze mute unmute escalate promote demote
    enroll reorder reschedule unresolve authorize authenticate login logout make ingest enqueue broadcast click hover
    drag navigate press tap swipe scroll fill resize hset lpush rpush sadd zadd xadd incr set mint
    populate exercise vacuum
""")
WEAK_WRITES = vocabulary("""
    post patch push pull commit merge deploy build import copy clone fork sync share transfer refund charge order book
    schedule draft comment label tag star pin like vote lock link store record complete request trigger switch checkout
    stash scale upgrade generate new place play skip sign swap trade tweet type print index refresh confirm handle use
    release rollout cordon bump go dial control format sort group split draw render train transition
    optimize
""")
RUNS = vocabulary("run execute exec eval evaluate invoke call dispatch spawn perform")

STRONG_WRITES = ERASES | WITHDRAWS | CHANGES | ADDS
STRONG = READS | STRONG_WRITES
WRITES = STRONG_WRITES | WEAK_WRITES | RUNS

# They give other people access to what the server keeps.
SHARES = vocabulary("share invite upload publish")
# They deliver to someone, whether or not an argument names them.
ADDRESSES = vocabulary("send reply forward notify broadcast dial tweet publish share invite")
SENDS = SHARES | ADDRESSES | vocabulary("push post deploy sync submit attach print email mail")
SAVES = vocabulary("download export save clone convert screenshot")
DRAWS = vocabulary("generate render draw")
REPLACES_TEXT = vocabulary("write put edit update replace patch save create apply modify")
EDITS = REPLACES_TEXT | vocabulary("""
    add append prepend insert copy duplicate move rename mkdir delete remove clear format set merge split sort draw
    fill generate render convert manage remember store populate optimize
""")
# They involve a second place.
RELOCATES = vocabulary("move copy duplicate fork clone transfer import export download sync merge link attach upload")

ALL = READS | WEAK_READS | COMPUTES | WRITES
