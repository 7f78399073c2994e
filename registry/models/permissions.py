"""django-guardian's rows, with direct foreign keys so that they are deleted with their object."""

from django.db import models
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase

from registry.models.agents import Agent
from registry.models.profiles import Profile
from registry.models.servers import Server


class ServerUserPermission(UserObjectPermissionBase):
    content_object = models.ForeignKey(Server, models.CASCADE, related_name="user_permissions")


class ServerGroupPermission(GroupObjectPermissionBase):
    content_object = models.ForeignKey(Server, models.CASCADE, related_name="group_permissions")


class ProfileUserPermission(UserObjectPermissionBase):
    content_object = models.ForeignKey(Profile, models.CASCADE, related_name="user_permissions")


class ProfileGroupPermission(GroupObjectPermissionBase):
    content_object = models.ForeignKey(Profile, models.CASCADE, related_name="group_permissions")


class AgentUserPermission(UserObjectPermissionBase):
    content_object = models.ForeignKey(Agent, models.CASCADE, related_name="user_permissions")


class AgentGroupPermission(GroupObjectPermissionBase):
    content_object = models.ForeignKey(Agent, models.CASCADE, related_name="group_permissions")
