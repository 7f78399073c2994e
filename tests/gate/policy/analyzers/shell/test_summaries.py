"""A summary names all that is lost."""

import re

import pytest

from gate.policy.analyzers.shell import losses_in
from gate.policy.destructive import worded
from registry.packs import builtin_packs
from tests.gate.policy.analyzers.shell.tables import cases

# These commands lose one thing only, and it stands at that position.
ONE_OPERAND = {
    "azure": "azcopy-remove",
    "databases": "sqlite-utils-drop dropcluster redis-index hosted sqlite-restore",
    "disks": "libvirt-storage secure-erase nvme",
    "files": "objects-sync ansible-absent",
    "galaxy": "parsec-history-purge parsec-purge parsec-history-delete parsec-set-deleted parsec-delete",
    "gcloud": "bq-replace bq-copy bigtable-table",
    "git": "push-mirror reset-hard read-tree stash-drop ref-delete hg-update-clean",
    "github": "api-package api-delete api-force",
    "kubernetes": "delete-everywhere delete-selected",
    "terraform": "state-overwrite apply-saved-destroy",
}
# These name the destination, whose files are the ones lost.
SYNCS = re.compile(r"the source does not have")


def test_a_rule_that_names_operands_by_position_leaves_none_out():
    partial = set()
    for pack, data in builtin_packs().items():
        for rule in data["rules"]:
            named = set(re.findall(r"[{|](first|last|rest)(?=[:|}])", rule.get("says", "")))
            picks_one = rule.get("target") in ("first", "last") and rule.get("paths") and not SYNCS.search(rule["says"])
            if (named and not named >= {"first", "rest"}) or picks_one:
                partial.add(f"{pack}/{rule['id']}")

    assert partial == {f"{pack}/{id}" for pack, ids in ONE_OPERAND.items() for id in ids.split()}


def test_no_summary_has_a_gap_or_loses_its_end(rules):
    for command, _ in cases():
        for loss in losses_in(command, rules):
            assert worded(loss).startswith(loss.summary), command
            assert not re.search(r"\b(to|in|of|from|Deletes)( \.\.?/?)?$|^On what", loss.summary), command


@pytest.mark.parametrize(
    "spelling",
    [
        "git checkout --ours {} {} {}",
        "git checkout -p {} {} {}",
        "git checkout {} {} {}",
        "git push origin +{} :{} +{}",
        "git push --prune -f {} {} {}",
        "git reflog delete {} {} {}",
        "tar --remove-files -czf all.tgz {} {} {}",
        "tar czf all.tgz {} {} {} --remove-files",
        "rsync -a --remove-source-files {} {} {} nas:/x",
        "pvcreate -ff /dev/{} /dev/{} /dev/{}",
        "restic forget {} {} {}",
        "docker compose rm -v {} {} {}",
        "kubectl delete -f {} --filename {} -f {}",
        "pwsh -c 'Remove-Item {}, {},{}'",
        "cmd /c 'del /q {} {} {} 2>nul'",
        """Rscript -e 'file.remove("{}", "{}", "{}")'""",
    ],
)
def test_every_operand_that_is_lost_is_named(rules, spelling):
    names = ["one.c", "two.c", "three.c"]

    said = "; ".join(loss.summary for loss in losses_in(spelling.format(*names), rules))

    assert all(name in said for name in names), said


@pytest.mark.parametrize(
    ("command", "cwd", "lost"),
    [
        ("git restore .", "", "the current folder"),
        ("git restore .", "/srv/app", "/srv/app"),
        ("cd web && git -C lib restore ..", "/srv/app", "/srv/app/web"),
        ("git checkout --theirs a b c d e f", "", "a, b, c, d and 2 more"),
    ],
)
def test_a_dot_is_spelled_out_and_a_long_list_is_counted(rules, command, cwd, lost):
    assert [loss.summary for loss in losses_in(command, rules, cwd)] == [f"Discards uncommitted changes to {lost}"]
