"""The REST API and its OpenAPI description."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["gate.http.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["gate.http.authentication.Nobody"],
    "DEFAULT_PARSER_CLASSES": ["gate.http.json_views.StrictJsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["gate.http.json_views.AsciiJsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "gate.http.json_views.AlwaysJson",
    "DEFAULT_PAGINATION_CLASS": "gate.api.pagination.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "gate.http.json_views.describe_error",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Trigate",
    "DESCRIPTION": "Agents ask whether a tool call may run. People answer the calls that are held.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # By default the page sends our description's address to an outside validator.
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {"AnswerEnum": ["once", "conversation", "always", "deny", "never"]},
}
