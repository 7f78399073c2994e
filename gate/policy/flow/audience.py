"""Who would see a write, and who vouches for each of them."""

from dataclasses import dataclass, field

from gate.policy.arguments import values_at
from gate.policy.flow import mentions
from gate.policy.flow.evidence import UNREADABLE_MEMBER, Evidence, Voucher, record_key
from gate.policy.flow.extraction import member_fingerprint
from gate.policy.flow.insiders import is_insider
from gate.policy.flow.parties import MAX_PARTIES, UNKNOWN_PARTY, Kind, Party, hidden_party
from gate.policy.model import FETCHES, PRIVILEGED, Profile, Reach
from gate.policy.steps import Step
from gate.policy.text import excerpt


@dataclass(slots=True)
class Audience:
    parties: dict[Party, list[int]] = field(default_factory=dict)
    """Each with the fingerprints that a voucher must have, all of them."""
    insiders: set[Party] = field(default_factory=set)
    records: dict[Party, str] = field(default_factory=dict)
    """For a party that comes with an edited record, that record's name."""
    is_named: bool = False
    """Whether it has a destination or a record's parties, and not only links."""

    @property
    def outsiders(self) -> list[Party]:
        return [party for party in self.parties if party not in self.insiders]


def audience_of(step: Step, profile: Profile, evidence: Evidence) -> Audience:
    audience = Audience()
    _add(audience, step.destinations, profile, evidence)
    _add_records(audience, step, profile, evidence)
    audience.is_named = bool(audience.parties)
    if audience.is_named or step.reach is not Reach.SELF:
        _add(audience, step.links, profile, evidence)
    return audience


def unvouched(step: Step, audience: Audience, evidence: Evidence) -> list[Party]:
    needs_prompt = PRIVILEGED in step.labels and not _keeps_payee(step, audience)
    accepted = {Voucher.PROMPT} if needs_prompt else {Voucher.PROMPT, Voucher.RESULT}
    if FETCHES in step.labels and PRIVILEGED not in step.labels:
        accepted.add(Voucher.SEARCH)

    def is_vouched(marks: list[int]) -> bool:
        return bool(marks) and all(accepted.intersection(evidence.vouchers.get(mark, ())) for mark in marks)

    return [party for party in audience.outsiders if not is_vouched(audience.parties[party])]


def records_edited(step: Step) -> list[tuple[object, str | None]]:
    """The id and the key of each record that the call changes."""
    edits = step.tool.settings.edits
    if not edits:
        return []
    ids = values_at(step.arguments, edits.id, step.tool.schema)
    return [(id, record_key(step.tool.server, edits.kind, id)) for id in ids if id is not None]


def _keeps_payee(step: Step, audience: Audience) -> bool:
    """Whether it changes only a record's amount. Another number could be an account or a level of access."""
    edits = step.tool.settings.edits
    if not (edits and edits.amount and audience.records) or step.destinations:
        return False
    given = {key for key, value in step.arguments.items() if value is not None}
    return given - {edits.id} == {edits.amount} and type(step.arguments[edits.amount]) in (int, float)


def _add(audience: Audience, parties: tuple[Party, ...], profile: Profile, evidence: Evidence) -> None:
    for party in parties:
        audience.parties[party] = [evidence.fingerprints.of(each) for each in mentions.spellings(party)]
        if is_insider(party, profile.insiders):
            audience.insiders.add(party)


def _add_records(audience: Audience, step: Step, profile: Profile, evidence: Evidence) -> None:
    if not step.tool.settings.edits:
        return
    fingerprints, edited = evidence.fingerprints, records_edited(step)
    named = {member_fingerprint(party, fingerprints) for party in audience.parties}
    patterns = set(map(fingerprints.of, profile.insiders))
    for id, key in edited[:MAX_PARTIES]:
        name = f"{step.tool.settings.edits.kind} {excerpt(str(id), 80)}"
        members = evidence.records.get(fingerprints.of(key)) if key else None
        if members is None:
            # Stands for whoever can see the record, so that an answer is bound to this record alone.
            unseen = Party(Kind.UNREADABLE, f"{step.tool.settings.edits.kind} {id}", name) if key else UNKNOWN_PARTY
            audience.parties[unseen], audience.records[unseen] = [], name
        for member, pattern in (members or {}).items():
            if member not in named:
                party = UNKNOWN_PARTY if member == UNREADABLE_MEMBER else hidden_party(member)
                audience.parties[party], audience.records[party] = [member], name
                if pattern in patterns:
                    audience.insiders.add(party)
    if len(edited) > MAX_PARTIES or len(audience.parties) > 2 * MAX_PARTIES:
        audience.parties = {UNKNOWN_PARTY: []}
