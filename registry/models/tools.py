import hashlib
import json
from typing import Any

from django.conf import settings
from django.db import models

from registry import resources, validators
from registry.fields import JsonTextField, from_spec
from registry.models.servers import Server
from registry.spec import RuleSettings, ToolSettings


def fingerprint_of(definition: Any) -> str:
    """A digest of every field of a raw definition, whatever the order of its keys."""
    canonical = json.dumps(definition, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()


class Tool(models.Model):
    """One tool of a server: what the server says of it, and what people decided about it."""

    class Kind(models.TextChoices):
        TOOL = resources.TOOL, "Tool"
        RESOURCE = resources.RESOURCE, "Resource"
        TEMPLATE = resources.TEMPLATE, "Resource template"
        PROMPT = resources.PROMPT, "Prompt"
        INSTRUCTIONS = resources.INSTRUCTIONS, "Instructions"

    class Reach(models.TextChoices):
        SELF = "self", "Only the user"
        ORGANIZATION = "organization", "The organization"
        PARTIES = "parties", "The parties that it names"
        PUBLIC = "public", "Anyone"

    class Vouches(models.TextChoices):
        NO = "no", "No"
        YES = "yes", "Yes: neither agents nor outsiders can write what it returns"
        LINKS = "links", "Links: the exact URLs in its results may be fetched"

    server = models.ForeignKey(Server, models.CASCADE, related_name="tools")
    name = models.CharField(max_length=128, validators=[validators.validate_tool_name])
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.TOOL, editable=False)

    definition = JsonTextField(default=dict, blank=True, help_text="As the server last listed it.")
    fingerprint = models.CharField(max_length=71, blank=True)
    listed = models.BooleanField(default=True, help_text="Whether the server still lists it.")
    # A connection listed it only after some calls, so a sync, which makes none, cannot tell that it has gone.
    revealed = models.BooleanField(default=False, editable=False)
    pinned_definition = JsonTextField(default=dict, blank=True, help_text="As a person accepted it.")
    pin = models.CharField(max_length=71, blank=True, help_text="Empty until a person has reviewed the tool.")
    rejected = models.CharField(max_length=71, blank=True, help_text="The fingerprint that a person last turned down.")
    announced = models.CharField(max_length=71, blank=True, help_text="The fingerprint that curators were told of.")

    active = models.BooleanField(default=False)
    always_active = models.BooleanField(**from_spec(ToolSettings, "always_active"))
    background = models.BooleanField(**from_spec(ToolSettings, "background"))
    reach = models.CharField(max_length=12, **from_spec(ToolSettings, "reach", choices=Reach))
    vouches = models.CharField(max_length=5, **from_spec(ToolSettings, "vouches", choices=Vouches))
    destinations = JsonTextField(**from_spec(ToolSettings, "destinations"))
    targets = JsonTextField(**from_spec(ToolSettings, "targets"))
    overrides = JsonTextField(**from_spec(ToolSettings, "overrides"))
    records = JsonTextField(**from_spec(ToolSettings, "records"))
    edits = JsonTextField(**from_spec(ToolSettings, "edits"))
    places = JsonTextField(**from_spec(ToolSettings, "places"))
    carries = JsonTextField(**from_spec(ToolSettings, "carries"))
    ignores = JsonTextField(**from_spec(ToolSettings, "ignores"))
    follows_destructive_hint = models.BooleanField(
        default=True, help_text="While it has no destructive rule, the server's destructiveHint counts as one."
    )
    # The settings that a catalog entry last gave. A value that differs from them was set by a person.
    from_catalog = JsonTextField(null=True, blank=True, editable=False)
    # The suggested labels and settings that a person unticked before the tool was pinned.
    declined = JsonTextField(default=list, blank=True, editable=False)

    class Meta:
        ordering = ["server__name", "name"]
        constraints = [
            models.UniqueConstraint(fields=["server", "name"], name="one_tool_per_name"),
            models.CheckConstraint(
                condition=models.Q(active=False) | ~models.Q(pin=""), name="active_tools_are_pinned"
            ),
        ]

    def __str__(self) -> str:
        return self.full_name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.kind = resources.kind_of(self.name)
        super().save(*args, **kwargs)

    @property
    def full_name(self) -> str:
        return f"{self.server.name}/{self.name}"

    @property
    def settings(self) -> ToolSettings:
        """Raises pydantic's ValidationError if a value was stored without validation and is wrong."""
        stored = {key: getattr(self, key) for key in ToolSettings.model_fields}
        # Django does not validate an empty value, so `{}` or `""` may be stored where a list or nothing belongs.
        unset = {key for key, each in ToolSettings.settings().items() if not stored[key] and each.type in (list, dict)}
        return ToolSettings.model_validate({key: value for key, value in stored.items() if key not in unset})

    @property
    def is_callable(self) -> bool:
        """A server's instructions are only read, so they take no labels."""
        return self.kind != self.Kind.INSTRUCTIONS

    @property
    def has_changed(self) -> bool:
        return bool(self.pin) and self.pin != self.fingerprint

    @property
    def stamp(self) -> str:
        """Changes with the pin or the labels; an exception that carries an older stamp has lapsed."""
        return fingerprint_of([self.pin, sorted(label.name for label in self.labels.all())])

    def observe(self, definition: dict[str, Any]) -> None:
        """Takes this as the current definition. The pin stays."""
        self.definition, self.fingerprint, self.listed = definition, fingerprint_of(definition), True
        self.kind = resources.kind_of(self.name)

    def pin_current(self) -> None:
        self.pinned_definition, self.pin = self.definition, self.fingerprint


class TrifectaLabel(models.Model):
    class Name(models.TextChoices):
        PRIVATE = "private", "private: reads private data"
        UNTRUSTED = "untrusted", "untrusted: returns what outsiders can write"
        WRITES = "writes", "writes: acts or sends"
        SECRET = "secret", "secret: private, and must not leave"
        PRIVILEGED = "privileged", "privileged: spends or gives access"
        FETCHES = "fetches", "fetches: only requests a URL"

    class Source(models.TextChoices):
        PERSON = "person"
        CATALOG = "catalog"
        CLASSIFIER = "classifier"

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=12, choices=Name)
    source = models.CharField(max_length=12, choices=Source, default=Source.PERSON)
    confirmed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["tool", "name"], name="one_label_per_name")]

    def __str__(self) -> str:
        return f"{self.tool}: {self.name}"


class DestructiveRule(models.Model):
    class Severity(models.TextChoices):
        RECOVERABLE = "recoverable"
        IRREVERSIBLE = "irreversible"

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="destructive_rules")
    when = JsonTextField(**from_spec(RuleSettings, "when"))
    severity = models.CharField(max_length=12, **from_spec(RuleSettings, "severity", choices=Severity))
    says = models.CharField(max_length=300, **from_spec(RuleSettings, "says"))

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.tool}: {self.says}"
