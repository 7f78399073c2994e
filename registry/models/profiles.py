from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from registry import validators
from registry.fields import JsonTextField

validate_plain_name = RegexValidator(
    r"\A\w[\w.@-]*\Z", "Use letters, digits, _, ., @ and -, starting with a letter or a digit."
)


def every_answer() -> list[str]:
    return list(validators.ANSWERS)


class Profile(models.Model):
    """What a kind of agent may call, and how its held calls are handled."""

    class Flow(models.TextChoices):
        PROVENANCE = "provenance", "Provenance: ask when nobody vouches for a recipient"
        TRIFECTA = "trifecta", "Trifecta: ask on every write once private and untrusted data have met"

    class Destructive(models.TextChoices):
        ASK = "ask"
        DENY = "deny"

    name = models.CharField(max_length=64, unique=True, validators=[validate_plain_name])
    description = models.TextField(blank=True)
    flow = models.CharField(max_length=12, choices=Flow, default=Flow.PROVENANCE)
    assume = JsonTextField(
        default=list,
        blank=True,
        validators=[validators.validate_labels],
        help_text="Labels that every conversation starts with.",
    )
    monitor = models.BooleanField(
        default=False, help_text="Record flow findings and allow the call. Every other check still holds."
    )
    insiders = JsonTextField(
        default=list,
        blank=True,
        validators=[validators.validate_texts],
        help_text="Parties that are ours: *@example.org, https://*.example.org, or a plain name.",
    )
    answers = JsonTextField(
        default=every_answer,
        validators=[validators.validate_answers],
        help_text="The answers that approvers are offered. They can always deny.",
    )
    owners_answer = models.BooleanField(
        default=True,
        help_text="While no approver is named, each agent's owner answers its held calls. "
        "Deleting the last approver's user or group switches this off.",
    )
    exception_days = models.PositiveIntegerField(
        default=90, validators=[MinValueValidator(1), MaxValueValidator(36500)], help_text="How long “always” lasts."
    )
    destructive = models.CharField("destructive calls", max_length=4, choices=Destructive, default=Destructive.ASK)
    packs_off = JsonTextField(
        "rule packs switched off",
        default=list,
        blank=True,
        validators=[validators.validate_texts],
        help_text="Commands that only these packs know run without a question.",
    )
    hold_seconds = models.PositiveIntegerField(
        default=0, validators=[MaxValueValidator(50)], help_text="How long the gateway waits for an answer."
    )
    calls_per_minute = models.PositiveIntegerField(
        default=1200, validators=[MinValueValidator(1), MaxValueValidator(10**9)], help_text="For each agent."
    )
    idle_hours = models.FloatField(
        default=12,
        validators=[MinValueValidator(0), MaxValueValidator(10**6)],
        help_text="An agent's default conversation ends after this long without a call. 0: never.",
    )
    retired = models.BooleanField(default=False, help_text="Its agents are granted nothing.")

    class Meta:
        ordering = ["name"]
        permissions = [("approve_profile", "Can answer the held calls of the profile's agents")]

    def __str__(self) -> str:
        return self.name


class Grant(models.Model):
    class Level(models.TextChoices):
        READ = "read", "read: calls that change nothing"
        WRITE = "write", "write: also calls that act or send"
        FULL = "full", "full: also destructive calls, once confirmed"

    profile = models.ForeignKey(Profile, models.CASCADE, related_name="grants")
    tools = models.CharField(
        max_length=200,
        validators=[validators.validate_tool_glob],
        help_text="git/git_log, git/* or * for every active tool.",
    )
    level = models.CharField(max_length=5, choices=Level, default=Level.READ)
    scope = JsonTextField(
        default=dict,
        blank=True,
        validators=[validators.validate_scope],
        help_text='What its calls may touch, by kind: {"path": ["/srv/work"]}. Empty: anything.',
    )
    expires = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.profile}: {self.level} on {self.tools}"
